"""examples/portal_invoices.yaml, unchanged, from the command line."""

import json
import re
from pathlib import Path

import pytest

from tests.support import documents
from tests.support.mail import mailpit
from tests.support.model import done
from tests.support.portal import Portal
from tests.support.site import Response

EXAMPLE = Path(__file__).parents[2] / "examples/portal_invoices.yaml"
WORDS = [
    ("User", "Sign in", "Bills"),
    ("Email", "Log in", "Invoices"),
    ("Customer no", "Continue", "Documents"),
    ("Account", "Enter", "Billing"),
]
FRAMES = [
    "{}",
    "<table><tr><td>News<td>{}</table>",
    "<main><section>{}</section></main>",
    "<nav>Menu</nav><div><div>{}</div></div>",
    "<details open><summary>Portal</summary>{}</details>",
]


def restyle(site, number):
    """Each portal gets its own pair of wording and layout."""
    answer = site.answer

    def restyled(request):
        response = answer(request)
        if isinstance(response.body, str) and response.body.startswith("<!doctype html>"):
            body = response.body.removeprefix("<!doctype html>")
            for old, new in zip(WORDS[0], WORDS[number % 4], strict=True):
                body = body.replace(f">{old}", f">{new}")
            response.body = "<!doctype html>" + FRAMES[number % 5].format(body)
        return response

    site.answer = restyled


def brain(view):
    def first(role):
        return re.findall(rf'\] {role} "(.*?)"', view.page)[-1]

    if '"Password"' in view.page:
        return [
            view.do("fill", first("textbox"), text="{{login.username}}"),
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", first("button")),
        ]
    if "Only sign in" in view.history:
        return done("Sign out")
    return [view.do("download" if "Newest" in view.page else "click", first("link"))]


@pytest.mark.parametrize("count", [4, pytest.param(20, marks=pytest.mark.slow)])
def test_the_sound_portals_deliver_and_only_the_broken_are_run_again(
    stack, new_site, model, tmp_path, count
):
    key = stack.new_org()
    portals = [Portal(new_site(), **{f"user{n}": f"secret number {n}"}) for n in range(count)]
    with stack.client(key) as api:
        for n, portal in enumerate(portals):
            restyle(portal.site, n)
            portal.credential(api, f"user{n}", origins=[portal.site.url])
    down, changed, empty = portals[1:4]
    mended = dict(down.site.routes), dict(changed.passwords), dict(empty.site.routes)
    down.site["/"] = Response("Maintenance", 503)
    changed.passwords["user2"] = "another"
    empty.site["/bill.pdf"] = Response("<html>Oops", headers={"Content-Disposition": "attachment"})
    rows = [[f"Firm {n}", portal.site.url, f"user{n}"] for n, portal in enumerate(portals)]
    (tmp_path / "p.xlsx").write_bytes(
        documents.workbook(All=[["Portal", "URL", "Credential"], *rows])
    )
    model.brain = brain

    def mailed(*command):
        ran = stack.gofer(*command, "--json", env={"GOFER_API_KEY": key}, cwd=tmp_path)
        run = json.loads(ran.stdout)
        (mail,) = mailpit(stack, run["run_id"])
        lines = mail.get_body(("plain",)).get_content().strip().splitlines()
        files = {part.get_filename(): part.get_content() for part in mail.iter_attachments()}
        return run["run_id"], dict(line.split(": ", 1) for line in lines), files

    inputs = ["-i", "portals=@p.xlsx", "-i", "report_to=ap@example.com"]
    run_id, results, files = mailed("agent", "run", EXAMPLE, *inputs)
    every = {f"Firm {n}.pdf": f"%PDF user{n}".encode() for n in range(count)}
    assert files == {
        name: pdf for name, pdf in every.items() if name[5:] not in ("1.pdf", "2.pdf", "3.pdf")
    }
    assert list(results.values()).count("delivered") == count - 3
    for firm, cause in {
        "Firm 1": "HTTP 503",
        "Firm 2": "Wrong password",
        "Firm 3": "web page",
    }.items():
        assert cause in results[firm]
    assert len(changed.tries) == 1

    down.site.routes, changed.passwords, empty.site.routes = mended
    for portal in portals:
        portal.site.requests.clear()
    _, results, files = mailed("runs", "rerun", run_id)
    assert (set(results.values()), files) == ({"delivered"}, every)
    assert [portal for portal in portals if portal.site.requests] == [down, changed, empty]
