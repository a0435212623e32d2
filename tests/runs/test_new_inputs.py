import json
import re
from datetime import UTC, date, datetime

import pytest
from dateutil.relativedelta import relativedelta

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.model import done, stop
from tests.support.portal import Portal
from tests.support.site import attachment

FORM = """<form method=post action=/send><label>Name <input name=name></label>
    <label>Due <input name=due></label><label>Sum <input name=sum></label>
    <label><input type=checkbox name=gift>Gift</label>
    <label><input type=radio name=speed value=s>Standard</label>
    <label><input type=radio name=speed value=e>Express</label><button>Send</button></form>"""
BANNER = """<div style="position:fixed;inset:0;background:#fff"><p>We use cookies.</p>
    <button onclick="this.parentNode.remove()">Accept</button></div>"""


def inputs_of(view):
    return json.loads(re.search(r"whatever its value: (.*)", view.history)[1])


@pytest.fixture
def shop(site, model):
    site["/"] = FORM
    site["POST /send"] = lambda request: f"Order for {request.form['name']} received"

    def answer_with(fill):
        model.brain = lambda v: (
            done("received") if "received" in v.page else [*fill(v), v.do("click", "Send")]
        )

    return answer_with


def order(api, site, goal, *parameters, **fields):
    task = block("navigation", "order", url=site.url, navigation_goal=goal)
    return agents.save(api, [task], parameters, **fields)


def test_other_inputs_replay_in_the_forms_that_the_site_takes(api, site, model, shop):
    def fill(view):
        return [
            view.do("fill", "Name", text="Ada", source="name"),
            view.do("fill", "Due", text="14.03.2031", source="due"),
            view.do("fill", "Sum", text="12,50", source="sum"),
            view.do("check", "Gift", source="gift"),
            view.do("check", "Express", source="speed"),
        ]

    shop(fill)
    goal = "Order for {{ name }}, due {{ due }}, sum {{ sum }}, gift: {{ gift }}, by {{ speed }}"
    kinds = {
        "name": "string",
        "due": "string",
        "sum": "float",
        "gift": "boolean",
        "speed": "string",
    }
    agent = order(api, site, goal, *(parameter(*each) for each in kinds.items()))
    agents.complete(api, agent, name="Ada", due="2031-03-14", sum=12.5, gift=True, speed="express")
    model.reset()
    agents.complete(
        api, agent, name="${sum} Ö", due="2031-04-03", sum=7, gift=False, speed="standard"
    )
    assert site.posted("/send")[1] == {
        "name": "${sum} Ö",
        "due": "03.04.2031",
        "sum": "7,00",
        "speed": "s",
    }
    assert not model.views


def test_an_input_that_no_step_uses_is_never_ignored(api, site, model, shop):
    def fill(view):
        given = inputs_of(view)
        gift = [view.do("check", "Gift", source="wrap")] * (given["wrap"] == "please")
        return [view.do("fill", "Name", text=given["name"], source="name"), *gift]

    shop(fill)
    agent = order(
        api, site, "Order for {{ name }}. Wrap: {{ wrap }}", parameter("name"), parameter("wrap")
    )
    wanted = [("Ada", "never"), ("Bob", "please"), ("Cy", "never"), ("Di", "please")]
    modes = [agents.complete(api, agent, name=name, wrap=wrap)["mode"] for name, wrap in wanted]
    assert modes == ["live", "live", "replay", "replay"]
    assert [(form["name"], "gift" in form) for form in site.posted("/send")] == [
        (name, wrap == "please") for name, wrap in wanted
    ]


@pytest.mark.parametrize(("due", "source"), [("2031-05-05", "due"), ("2031-05-14", "task")])
def test_an_uncertain_or_undeclared_input_goes_back_to_the_model(
    api, site, model, shop, due, source
):
    shown = f"{date.fromisoformat(due):%d/%m/%Y}"
    shop(lambda view: [view.do("fill", "Due", text=shown, source=source)])
    agent = order(api, site, "Order, due {{ due }}", parameter("due"))
    agents.complete(api, agent, due=due)
    model.brain = lambda view: stop("The model was asked.")
    assert "The model was asked." in agents.run(api, agent, due="2031-04-03")["failure_reason"]
    assert len(site.posted("/send")) == 1


def test_a_date_from_today_is_stored_as_a_rule(api, site, model, shop):
    first = datetime.now(UTC) + relativedelta(months=-1, day=1)
    shop(lambda view: [view.do("fill", "Due", text=f"{first:%Y-%m-%d}", source="today-1m.first")])
    learned = runs.complete(api, "Order for the start of last month", site.url)[
        "learned_routine_id"
    ]
    assert (
        api.get(f"/v1/routines/{learned}").json()["steps"][0]["action"]["text"]
        == "${today-1m.first}"
    )
    assert runs.complete(api, "Order for the start of last month", site.url)["mode"] == "replay"
    assert len({form["due"] for form in site.posted("/send")}) == 1


def test_a_loops_second_item_uses_what_the_first_learned(api, site, model):
    firms = ("alder", "birch-and-co", "cedar")
    for firm in firms:
        rows = "".join(
            f"<tr><td>{n}<td><button name=no value={n}>Pay</button>" for n in ("A-101", "A-102")
        )
        site[f"/{firm}"] = f"<form method=post><table><tr><th>Bill<th>Action{rows}</table></form>"
        site[f"POST /{firm}"] = lambda request: f"Payment of {request.form['no']} received"
    model.brain = lambda v: (
        done("received")
        if "received" in v.page
        else [v.do("click", "Pay", "A-101", source="current_value.bill")]
    )
    url = f"{site.url}/{{{{ current_value.firm }}}}"
    pay = block("navigation", "pay", url=url, navigation_goal="Pay {{ current_value.bill }}")
    loop = block("for_loop", "each", loop_over_parameter_key="bills", loop_blocks=[pay])
    bills = [
        {"firm": firm, "bill": bill}
        for firm, bill in zip(firms, ("A-101", "A-102", "A-101"), strict=True)
    ]
    agents.complete(api, agents.save(api, [loop], [parameter("bills", "json")]), bills=bills)
    assert [site.posted(f"/{each['firm']}") for each in bills] == [
        [{"no": each["bill"]}] for each in bills
    ]
    assert len(model.views) == 2


@pytest.mark.parametrize("first", [BANNER, ""], ids=["learned with it", "learned without"])
def test_a_banner_that_comes_and_goes_is_a_branch(api, site, model, first):
    site["POST /send"] = "Order received"

    def brain(view):
        if "cookies" in view.page:
            resume = [{"do": "resume", "step": 1}] * ("resume" in view.history)
            return [view.do("click", "Accept", aside=True), *resume]
        return done("received") if "received" in view.page else [view.do("click", "Send")]

    model.brain = brain
    calls = []
    for banner in (first, BANNER, "", BANNER):
        site["/"] = FORM + banner
        calls.append(runs.complete(api, "Place the order", site.url)["usage"]["model_calls"])
    assert calls == ([3, 0, 0, 0] if first else [2, 1, 0, 0])
    assert len(site.posted("/send")) == 4


def test_a_sign_in_inside_a_task_is_a_branch(api, site, model):
    portal = Portal(site, ada="first secret")
    model.brain = lambda v: (
        done("bill.pdf", changed=False) if "Downloaded" in v.history else portal.brain(v)
    )
    session = api.post("/v1/browser_sessions", json={}).json()["browser_session_id"]
    fields = {"credential_ids": [portal.credential(api, "ada")], "browser_session_id": session}
    modes = []
    for expires in (False, True, False):
        modes.append(runs.complete(api, "Download the bill", site.url, **fields)["mode"])
        if expires:
            portal.sessions.clear()
    assert (modes, len(portal.tries)) == (["live", "replay", "replay"], 2)
    api.post(f"/v1/browser_sessions/{session}/close")


def test_a_judged_step_stays_live_and_the_rest_replays(api, site, model):
    def brain(view):
        if "received" in view.page:
            return done("received")
        choice = view.do("check", "Express" if "urgent" in view.page else "Standard", source="page")
        if '"do":"resume"' in view.history:
            return [choice, {"do": "resume", "step": 3}]
        return [view.do("fill", "Name", text="Ada"), choice, view.do("click", "Send")]

    model.brain, site["POST /send"] = brain, "Order received"
    for note in ("No hurry", "It is urgent"):
        site["/"] = f"<p>{note}</p>{FORM}"
        result = runs.complete(api, "Order for Ada, as fast as the note says", site.url)
    assert [(form["name"], form["speed"]) for form in site.posted("/send")] == [
        ("Ada", "s"),
        ("Ada", "e"),
    ]
    assert "it depends on the page" in result["live_steps"][0]
    assert [a["replayed"] for a in runs.actions(api, result["run_id"])][1:4] == [True, False, True]


def test_a_rule_that_picks_rows_by_an_input_follows_it(api, site, model):
    cells = [(firm, month) for firm in ("Oak Ltd", "Elm GmbH") for month in (10, 12, 11)]
    site["/"] = "<table><tr><th>Firm<th>Date<th>File" + "".join(
        f"<tr><td>{firm}<td>2031-{month}-05<td><a href=/pdf?n={firm[:3]}{month}>Get</a>"
        for firm, month in cells
    )
    site["/pdf"] = lambda request: attachment("bill.pdf", f"%PDF {request.query['n']}")
    rule = {"max": "Date", "where": {"Firm": "Oak Ltd"}}
    model.brain = lambda view: [view.do("download", "Get", "Oak Ltd | 2031-12", source=rule)]
    fetch = block("file_download", "get", url=site.url, navigation_goal="Newest of {{ firm }}")
    agent = agents.save(api, [fetch], [parameter("firm")])
    agents.complete(api, agent, firm="Oak Ltd")
    model.reset()
    agents.complete(api, agent, firm="Elm GmbH")
    assert [each.query["n"] for each in site.received("/pdf", "GET")] == ["Oak12", "Elm12"]


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><th>User<th>First<th>Last<tr><td>{link}<td>{first}<td>{last}</table>",
        "<ul><li>{link}<p>{first}</p><p>{last}</p></ul>",
    ],
    ids=["row", "card"],
)
def test_the_one_result_of_a_search_is_not_tied_to_parts_of_the_input(api, site, model, layout):
    def search(request):
        user = request.query.get("q", "")
        first, _, last = user.title().partition(".")
        link = f"<a href=/user?id={user}>{user}</a>"
        form = f"<form><label>Who <input name=q value='{user}'></label><button>Go</button></form>"
        return form + (layout.format(link=link, first=first, last=last) if user else "")

    def brain(view):
        user = inputs_of(view)["user"]
        if "Account details" in view.page:
            return done("Account details")
        if f'link "{user}"' in view.page:
            return [view.do("click", user, source="user")]
        return [view.do("fill", "Who", text=user, source="user"), view.do("click", "Go")]

    site["/"], site["/user"], model.brain = search, "<h1>Account details</h1>", brain
    agent = order(api, site, "Find and open {{ user }}", parameter("user"))
    agents.complete(api, agent, user="ada.ito")
    model.reset()
    agents.complete(api, agent, user="lena.berg")
    opened = [each.query["id"] for each in site.received("/user", "GET")]
    assert (opened, model.views) == (["ada.ito", "lena.berg"], [])
