import uuid
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from gofer_common.chromium import find_chromium

AXE = Path(__file__).parents[2] / "services/api/studio/node_modules/axe-core/axe.min.js"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium(stack):
    """Not for the whole session: Playwright's event loop would be in the way of async tests."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(headed=False))


@pytest.fixture
def open_studio(chromium, stack, api):
    """Opens a page as a member of `api`'s organization, or with no role as a stranger.

    The test fails if the page throws, breaks its content policy or calls another host.
    """
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith((stack.base_url, "blob:", "data:")):
            faults.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_studio(role="admin", **options):
        laptop = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        context = chromium.new_context(base_url=stack.base_url, **laptop | options)
        contexts.append(context)
        context.on("request", note_request)
        context.on("console", note_message)
        context.on("weberror", lambda thrown: faults.append(thrown.error.stack))
        if role:
            member = {"email": f"{uuid.uuid4().hex[:8]}@example.com", "role": role}
            token = api.post("/v1/members", json=member).json()["link"].partition("#")[2]
            headers = {"x-gofer-csrf": "1"}
            assert context.request.post("/auth/link", data={"token": token}, headers=headers).ok
        return context.new_page()

    yield open_studio
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_studio):
    """Signed in as an admin. Start with `page.goto("/runs")`."""
    return open_studio()


@pytest.fixture
def axe():
    """`axe(page)` fails on any breach of WCAG 2.1 A or AA."""

    def axe(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        breaches = page.evaluate("""async () => {
            const ending = document.getAnimations()
                .filter((each) => each.effect.getTiming().iterations !== Infinity);
            await Promise.allSettled(ending.map((each) => each.finished));
            const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
            const options = { runOnly, resultTypes: ["violations"], preload: false };
            const { violations } = await axe.run(options);
            return violations.flatMap(({ id, nodes }) =>
                nodes.map((node) => `${id}: ${node.html}\\n${node.failureSummary}`));
        }""")
        assert not breaches, "\n\n".join(breaches)

    return axe
