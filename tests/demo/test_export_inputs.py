"""Exported scripts with inputs, detours, codes and tables."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.api.seeding import routine, step
from tests.support import agents, two_factor
from tests.support.invoices import collector, invoices, shown, table
from tests.support.model import done
from tests.support.site import attachment

BANNER = """<div style="position: fixed; inset: 0; background: white">We use cookies
    <button onclick="parentNode.remove()">Accept</button></div>"""
LEAVE = """<form method=post action=/ask>
    <label>From <input name=from placeholder=dd.mm.yyyy></label>
    <label>Signed <input name=signed></label><label>Note <input name=note></label>
    <label><input type=checkbox name=paid> Paid</label><button>Ask</button></form>"""


@pytest.fixture
def export(api, site, model):
    """Has an agent learn with these inputs, and returns its script."""

    def export(goal, brain, **inputs):
        model.brain = brain
        job = agents.block("task", "job", url=site.url, navigation_goal=goal)
        agents.complete(api, agents.save(api, [job], map(agents.parameter, inputs)), **inputs)
        site.requests.clear()
        return script_of(api, api.get("/v1/routines").json()[0]["routine_id"])

    return export


@pytest.fixture
def imported(api):
    return lambda document: api.post("/v1/routines", json=document).json()["routine_id"]


def script_of(api, routine_id):
    [file] = api.get(f"/v1/scripts/{routine_id}").json()["files"]
    return file["content"]


def output_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_other_inputs_and_dates_reach_the_site_past_a_banner(export, run_script, site, tmp_path):
    staff = "".join(f"<li><a href=/staff/{n}>{n}</a>" for n in ("Ada", "Bob", "Bob+"))
    site["/"] = staff + BANNER
    site["/staff/Ada"], site["/staff/Bob"] = LEAVE, LEAVE
    site["POST /ask"] = lambda r: f"<p>Noted: {r.form['note']}<p><a href=/slip>Slip</a>"
    site["/slip"] = attachment("slip.txt", b"Granted")
    yesterday = f"{datetime.now(UTC) - timedelta(1):%Y-%m-%d}"

    def brain(view):
        if "Downloaded" in view.history:
            return done("Noted: Away for rest", "slip.txt")
        if "Noted" in view.page:
            return [view.do("download", "Slip")]
        if "cookies" in view.page:
            return [view.do("click", "Accept", aside=True)]
        if '"Ask"' not in view.page:
            return [view.do("click", "Ada", source="who")]
        return [
            view.do("date", "From", date="2031-03-20", source="day"),
            view.do("fill", "Signed", text=yesterday, source="today-1d"),
            view.do("fill", "Note", text="Away for rest", source="why"),
            view.do("check", "Paid", source="paid"),
            view.do("click", "Ask"),
        ]

    goal = "Ask leave for {{ who }} from {{ day }} for {{ why }}, paid: {{ paid }}, in {{ unit }}"
    script = export(goal, brain, who="Ada", day="2031-03-20", why="rest", paid="yes", unit="Sales")
    given = ["who=Bob", "day=2032-11-04", "why=a=b 'c'", "paid=no"]
    assert output_of(run_script(script, *given)) is None
    sent = {"from": "04.11.2032", "signed": yesterday, "note": "Away for a=b 'c'"}
    assert (site.posted("/ask"), len(site.received("/staff/Bob", "GET"))) == ([sent], 1)
    assert (tmp_path / "slip.txt").read_text() == "Granted"

    for wrong, why in [(given[1:], "who=VALUE"), ([*given, "unit=Law"], "only for unit=Sales")]:
        result = run_script(script, *wrong)
        assert (result.returncode, why in result.stderr) == (2, True), result.stderr
    assert len(site.posted("/ask")) == 1


@pytest.mark.slow
def test_a_sign_in_with_a_code_is_taken_only_when_it_is_there(api, model, run_script, site):
    portal = two_factor.Portal(site, seed=two_factor.new_seed())
    credential = two_factor.add_login(api, totp=portal.seed, totp_type="authenticator")
    model.brain = two_factor.brain
    job = agents.block("login", "enter", url=site.url, parameter_keys=["my_portal"])
    agent_id = agents.save(api, [job], [agents.parameter("my_portal", "credential_id")])
    agents.complete(api, agent_id, my_portal=credential)
    script = script_of(api, api.get("/v1/routines").json()[0]["routine_id"])
    key = re.search(r"'(\w+)_TOTP'", script)[1]
    portal.seed = two_factor.new_seed()
    login = {f"{key}_USERNAME": "bob", f"{key}_PASSWORD": "another one"}
    site.requests.clear()

    refused = run_script(script, **login, **{f"{key}_TOTP": "123456"})
    assert (refused.returncode, "holds no seed" in refused.stderr) == (2, True)
    login[f"{key}_TOTP"] = portal.seed
    output_of(run_script(script, **login))
    site["/verify"] = "<h1>Welcome back</h1>"
    output_of(run_script(script, "--url", f"{site.url}/verify", **login))
    assert site.posted("/login") == [{"user": "bob", "password": "another one"}]
    assert (len(portal.accepted), portal.refused) == (2, [])


def paged(items, total=None, onward="?offset={}"):
    def answer(request):
        at = int(request.query.get("offset", 0))
        end = min(at + 20, len(items))
        link = f"<a href={onward.format(end)}>Next</a>" * (end < len(items))
        count = f"Showing {at + 1}-{end} of {total}" * bool(total)
        headings = ("Status", "Amount", "Invoice", "Issued")
        return f"{table(items[at:end], headings)}<p>{count} {link}"

    return answer


@pytest.mark.slow
def test_a_filtered_table_is_read_over_all_its_pages_or_not_at_all(export, run_script, site):
    today, later = invoices(25, 100), invoices(45, 300)
    site["/"] = paged(today, 25)
    brain = collector(today[0], where={"Status": "Open"}, source="status")
    script = export("List the invoices that are {{ status }}", brain, status="Open")
    for site["/"] in (paged(later, 45), paged(later)):
        found = output_of(run_script(script, "status=Paid"))
        assert found == [item for item in later if shown(item)["Status"] == "Paid"]
    for site["/"], why in [
        (paged(later, 50), "has 50 rows"),
        (paged(later, onward="/wizard"), '"Next" may lead'),
        (table(later).replace("€", "$"), "a new kind of value"),
    ]:
        result = run_script(script, "status=Paid")
        assert (result.returncode, result.stdout, why in result.stderr) == (1, "", True), result


@pytest.mark.slow
def test_a_nested_record_follows_the_row_of_its_input(export, run_script, site):
    items = invoices(5, 100)
    site["/"] = "<p>City: Oslo" + table(items)
    data = {"bill": {"total": items[0]["total"]}, "city": "Oslo"}
    labels = {"bill": {"total": "Amount"}, "city": "City"}
    said = {"data": data, "labels": labels, "where": {"Invoice": items[0]["id"]}}
    answer = done("Oslo", changed=False, source="it", **said)
    script = export("The amount of {{ it }}", lambda view: answer, it=items[0]["id"])
    found = output_of(run_script(script, f"it={items[3]['id']}"))
    assert found == {"bill": {"total": items[3]["total"]}, "city": "Oslo"}
    assert "single out" in run_script(script, "it=INV-7", impatient=True).stderr


@pytest.mark.slow
def test_a_calendar_and_a_live_step_end_the_script_by_name(api, imported, run_script, site):
    site["/"] = "<input aria-label=Go readonly><form method=post><button>Go</button></form>"
    calendar = step("/", "date", date="2031-01-02") | {"target": {"role": "textbox", "name": "Go"}}
    for first, why in [(calendar, "in a calendar"), ({"live": "pick the best"}, "pick the best")]:
        routine_id = imported(routine(first, step("/"), url=site.url))
        result = run_script(script_of(api, routine_id))
        assert (result.returncode, why in result.stderr) == (3, True), result.stderr
    assert site.posted("/") == []


CARDS = {"path": [], "column": {"name": "heading", "kind": "heading"}}
CARDS = {"path": [], "source": {}, "fields": [CARDS | {"formats": ["text"], "shapes": ["text"]}]}


@pytest.mark.parametrize(
    ("document", "why"),
    [
        (routine(step("/", "fill", text="{{verification.totp}}")), "a code that is sent"),
        (routine(step("/", "goto", url="{{login.magic_link}}")), "a sign-in link"),
        (routine(step("/", "goto", url="/?key={{login.password}}")), "a secret address"),
        (routine(step("/", "drag", to="Done")), "drag"),
        (
            routine() | {"finish": {"page": "/", "extractor": {"fields": {}, "lists": [CARDS]}}},
            "cards",
        ),
    ],
)
def test_what_a_script_cannot_do_is_refused_by_name(api, imported, document, why):
    routine_id = imported(document)
    refused = api.get(f"/v1/routines/{routine_id}/script")
    assert (refused.status_code, why in refused.text) == (422, True)
    described = api.get(f"/v1/scripts/{routine_id}").json()
    assert (described["files"], why in described["no_files_because"]) == ([], True)


def test_scripts_are_the_versions_of_routines(api, imported):
    ids = [imported(routine(step(page), goal="Versions")) for page in ("/first", "/second")]
    listed = api.get("/v1/scripts", params={"page_size": 2}).json()
    assert [(each["script_id"], each["version"]) for each in listed] == [(ids[1], 2), (ids[0], 1)]
    assert script_of(api, ids[0]) == api.get(f"/v1/routines/{ids[0]}/script").text
