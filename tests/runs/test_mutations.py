"""A sample of `python -m bench.mutations`, and the faults that it has found."""

import time
from random import Random

import pytest

from bench.mutations import trials
from bench.mutations.changes import Pages
from gofer import Gofer
from tests.support import agents, runs
from tests.support.invoices import collector, invoices, table
from tests.support.model import done, stop
from tests.support.site import Response

NO_STORE = {"Cache-Control": "no-store"}


def test_a_sample_of_mutations_does_nothing_wrong(stack, api, model):
    model.brain = lambda view: trials.brain(view.texts[1], view.text)
    pages = ["fieldsets", "row_button", "few_cards", "terms", "products"]
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        tried = list(trials.run(client, pages, count=10, seed=1, at_once=5))
    assert [t for t in tried if t.wrong or (t.cosmetic and t.verdict != "replayed")] == []
    assert {trial.verdict for trial in tried} == {"replayed", "stopped"}


def test_the_judge_sees_each_kind_of_wrong():
    acting, reading = trials.lesson("wizard"), trials.lesson("terms")

    def verdict(job, received, status="completed", output=None):
        return trials.judge(job, Pages(job.screens, Random()), received, status, output)

    assert verdict(acting, acting.sends) == "replayed"
    assert verdict(acting, acting.sends[:1], "failed") == "stopped"
    assert verdict(acting, acting.sends[:1]) == "false success"
    assert verdict(acting, acting.sends[1:], "failed") == "wrong action"
    assert verdict(acting, acting.sends * 2) == "wrong action"
    assert verdict(reading, [], output=reading.data | {"total": 1}) == "wrong value"


@pytest.mark.slow
def test_a_card_that_was_alone_is_not_taken_for_another(api, site, model):
    card = "<div><h3>{0}</h3><form method=post><button name=who value={0}>Approve</form></div>"
    site["/"], site["POST /"] = card.format("Birch"), "Approved"
    model.brain = lambda view: (
        done("Approved") if "Approved" in view.page else [view.do("click", "Approve", source="who")]
    )
    job = agents.block("task", "job", url=site.url, navigation_goal="Approve {{ who }}")
    agent_id = agents.save(api, [job], [agents.parameter("who")], ai_fallback=False)
    agents.complete(api, agent_id, who="Birch")
    site["/"] = card.format("Cedar")
    assert agents.run(api, agent_id, who="Birch")["failure_category"] == "replay_mismatch"
    assert agents.complete(api, agent_id, who="Cedar")["mode"] == "replay"
    assert site.posted("/") == [{"who": "Birch"}, {"who": "Cedar"}]


@pytest.mark.slow
def test_a_paged_table_waits_for_late_rows_and_may_shrink_to_one_page(api, site, model):
    items = invoices(8, 100)
    late = """<script>const row = document.querySelector('tbody tr:last-child'); row.hidden = true;
        fetch('/unread').then(() => row.hidden = false)</script>"""

    def show(script):
        first = f"{table(items[:4])}<a href=?page=2>Next</a>"
        site["/"] = lambda request: (table(items[4:]) if request.query else first) + script

    site["/unread"] = lambda _: time.sleep(0.8) or Response("ok", headers=NO_STORE)
    show("")
    model.brain = collector(items[0])
    runs.complete(api, "List them all", site.url)
    model.brain = lambda view: stop("asked")
    show(late)
    assert runs.complete(api, "List them all", site.url)["output"] == items
    site["/"] = table(items[:3])
    assert runs.complete(api, "List them all", site.url)["output"] == items[:3]


@pytest.mark.slow
def test_a_longer_label_and_a_doubled_heading_give_no_value(api, site, model):
    def show(label, heading):
        rows = "<tr><td>Elm<td>Yew<td>$1<tr><td>Yew<td>Elm<td>$2"
        site["/"] = f"<p>{label}: Oslo<table><tr><th>{heading}<th>Share<th>Price{rows}</table>"

    said = {"labels": {"at": "Branch", "price": "Price"}, "where": {"Share": "Yew"}}
    model.brain = lambda view: done("Oslo", changed=False, data={"at": "Oslo", "price": 1}, **said)
    show("Branch", "Parent")
    runs.complete(api, "The price of Yew", site.url)
    assert runs.complete(api, "The price of Yew", site.url, ai_fallback=False)["mode"] == "replay"
    for change in [("Branch history", "Parent"), ("Branch", "Share")]:
        show(*change)
        run = runs.run(api, "The price of Yew", site.url, ai_fallback=False)
        assert run["failure_category"] == "replay_mismatch"
