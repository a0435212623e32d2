"""A site shows a password in every way that it can, and then every store is searched for it."""

import base64
import html
import io
import json
from urllib.parse import quote

import av
import pypdfium2
import pytest

from tests.support import agents, ocr, runs
from tests.support.agents import block, parameter
from tests.support.model import done, stop
from tests.support.portal import Portal
from tests.support.site import redirect
from tests.support.stack import Stack, wait_for

PASSWORD = 'Walrus&Marzipan"42'
PARTS = ("walrus", "marzipan", base64.b64encode(PASSWORD.encode()).decode()[:12].lower())


def echo(site, other):
    shown = html.escape(PASSWORD)
    other["/"] = f"<h2>Framed {shown}</h2>"
    page = f"""<title>{shown}</title><style>body, input {{font: 28px sans-serif}}</style>
        <p>Landmark, amount 1234 <a href=/out>Sign out</a>
        <p>Plain {shown}<p>Split <b>{shown[:4]}</b><i>{shown[4:]}</i>
        <p>Link {quote(PASSWORD)}<p>Data {html.escape(json.dumps(PASSWORD))}
        <p>Coded {base64.b64encode(PASSWORD.encode()).decode()}
        <p><input size=30 aria-label=Field value="{shown}"><p id=host><p id=late></p>
        <iframe width=600 height=90 src="http://localhost:{other.port}/"></iframe>
        <script>const secret = {json.dumps(PASSWORD)};
        host.attachShadow({{mode: "closed"}}).textContent = secret;
        let on; setInterval(() => late.textContent = (on = !on) ? secret : "", 1500)</script>"""
    site["/echo"] = page
    site["/home"] = redirect(f"/echo?p={quote(PASSWORD)}")


def leaks(content):
    text = (content.decode("latin-1") if isinstance(content, bytes) else content).lower()
    return [part for part in PARTS if part in text]


def run_and_search(stack, api, site, other, model, folder):
    portal = Portal(site, ada=PASSWORD)
    echo(site, other)
    site["/"], site["POST /hook"] = redirect("/login"), "ok"

    def brain(view):
        if "Only read" in view.history:
            seen = view.has_image and done("Landmark", data=view.page)
            return seen or [*[{"do": "wait"}] * ("wait" not in view.history), {"do": "look"}]
        return portal.brain(view)

    model.brain = brain
    blocks = [portal.login(), block("extraction", "read", data_extraction_goal="All of it")]
    hook = {"webhook_callback_url": f"{site.url}/hook"}
    agent = agents.save(api, blocks, [parameter("login", "credential_id")], **hook)
    result = agents.complete(api, agent, login=portal.credential(api, "ada"))
    assert portal.tries == [("ada", PASSWORD)]
    assert "Plain {{login.password}}" in result["output"]["read_output"]["extracted_information"]

    run_id = result["run_id"]
    routines = [
        api.get(f"/v1/routines/{r['routine_id']}").text for r in api.get("/v1/routines").json()
    ]
    texts = [json.dumps(result), api.get(f"/v1/runs/{run_id}/timeline").text, *routines]
    texts += [view.text for view in model.views]
    texts += [wait_for(lambda: site.received("/hook"), "the webhook")[0].body]
    assert not [text for text in texts if leaks(text)]

    artifacts = api.get(f"/v1/runs/{run_id}/artifacts").json()
    shots = [a for a in artifacts if a["artifact_type"].startswith("screenshot")]
    assert "screenshot_llm" in {a["artifact_type"] for a in shots}
    with av.open(io.BytesIO(api.get(result["recording_url"]).content)) as video:
        frames = [frame.to_image() for frame in video.decode()]
    read = ocr.text_of([*{api.get(a["signed_url"]).content for a in shots}, *frames], folder)
    assert "Landmark, amount 1234" in read
    assert not leaks(read)


def test_an_echoed_password_is_in_no_prompt_output_webhook_routine_or_picture(
    stack, api, site, new_site, model, tmp_path
):
    run_and_search(stack, api, site, new_site(), model, tmp_path)


@pytest.mark.slow
def test_an_echoed_password_is_in_no_file_of_any_server(site, new_site, model_server, tmp_path):
    """PostgreSQL, Temporal's history, JetStream, MinIO, Vault and the logs all live in the home."""
    model_server.reset()
    environment = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with Stack(tmp_path / "home", environment) as stack, stack.client(stack.api_key) as api:
        run_and_search(stack, api, site, new_site(), model_server, tmp_path)
    contents = {path: path.read_bytes() for path in stack.home.rglob("*") if path.is_file()}
    assert sum(b"Landmark" in content for content in contents.values()) > 1
    assert not [path for path, content in contents.items() if leaks(content)]


def test_a_password_that_was_never_typed_is_masked_too(api, site, model):
    login = Portal(site, ada=PASSWORD).credential(api, "ada")
    site["/"] = f"Your password is {html.escape(PASSWORD)}"
    model.brain = lambda view: stop(view.page)
    reason = runs.run(api, "Look", site.url, credential_ids=[login])["failure_reason"]
    assert "Your password is {{login.password}}" in reason


def test_a_printed_page_is_masked(api, site, model):
    portal = Portal(site, ada=PASSWORD)
    site["/home"] = site["/"] = f"<p>Kept: {html.escape(PASSWORD)} <a href=/out>Sign out</a>"
    model.brain = portal.brain
    blocks = [portal.login(), block("print_page", "print")]
    agent = agents.save(api, blocks, [parameter("login", "credential_id")])
    result = agents.complete(api, agent, login=portal.credential(api, "ada"))
    pdf = pypdfium2.PdfDocument(api.get(result["downloaded_files"][0]["url"]).content)
    assert "Kept: {{login.password}}" in pdf[0].get_textpage().get_text_range()
