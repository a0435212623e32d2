"""Learned extractors: what replays with no model, and what stops rather than guess."""

import uuid

import pytest

from tests.support import agents, runs
from tests.support.invoices import COLUMNS, collector, invoices, shown, table
from tests.support.model import done, stop

TODAY, LATER = invoices(25, 100), invoices(34, 300)
REORDERED = ("Status", "Amount", "Invoice", "Issued")


@pytest.fixture
def learned(api, site, model):
    """Learns on one page. What it returns runs on another, and gives None on a mismatch."""

    def learned(html, brain):
        goal = f"Return the data ({uuid.uuid4().hex})"
        site["/"], model.brain = html, brain
        runs.complete(api, goal, site.url)
        model.brain = lambda view: stop("asked")

        def again(html):
            site["/"] = html
            run = runs.run(api, goal, site.url)
            assert run["status"] == "completed" or "asked" in run["failure_reason"]
            return run["output"] if run["status"] == "completed" else None

        return again

    return learned


def pages(items, headings=REORDERED, total=None):
    def answer(request):
        at = int(request.query.get("offset", 0))
        end = min(at + 20, len(items))
        onward = f"<a href=?offset={end}>Next</a>" * (end < len(items))
        count = f"<p>Showing {at + 1}-{end} of {total or len(items)} {onward}"
        return table(items[at:end], headings) + count

    return answer


def test_a_paged_table_replays_by_its_headings_and_checks_its_count_and_types(learned):
    again = learned(pages(TODAY, sorted(REORDERED)), collector(TODAY[0]))
    assert again(pages(LATER)) == LATER
    assert again(pages(LATER, total=40)) is None
    assert again(table(LATER).replace("€", "$", 1)) is None


def cards(items, classes="abc", swapped=False):
    def card(item):
        cells = shown(item)
        parts = [
            f"<p class={classes[1]}><b>Status:</b> {cells['Status']}</p>",
            f"<p class={classes[2]}>{cells['Amount']}</p>",
        ]
        title = f"<h3><a href=/{item['id']}>{item['id']}</a></h3>"
        return f"<div class={classes[0]}>{title}{''.join(parts[:: -1 if swapped else 1])}</div>"

    threes = ("".join(map(card, items[n : n + 3])) for n in range(0, len(items), 3))
    return "<nav><ul><li>Home<li>Help</ul></nav>" + "".join(
        f"<section>{t}</section>" for t in threes
    )


def test_cards_replay_with_other_classes_and_their_filter(learned):
    def wanted(items):
        kept = [i for i in items if shown(i)["Status"] == "Open" and i["total"] > 5]
        return [{"id": i["id"], "price": {"eur": i["total"]}} for i in kept]

    columns = {"id": "heading", "price": {"eur": "number"}}
    where = {"Status": "open", "number": {">": 5}}
    again = learned(cards(TODAY), collector(wanted(TODAY)[0], columns, where=where))
    assert again(cards(LATER, "xyz", swapped=True)) == wanted(LATER)


def test_unlabelled_parts_that_look_alike_go_by_their_classes_or_not_at_all(learned):
    def books(*classes):
        words = {"by": ("Ann", "Bob", "Cy"), "on": ("Art", "Law", "Sea")}
        return "".join(
            f"<li><h3>Book {n}</h3>" + "".join(f"<p class={c}>{words[c[:2]][n]}" for c in classes)
            for n in range(3)
        )

    data = [{"author": name} for name in ("Ann", "Bob", "Cy")]
    again = learned(books("by", "on"), lambda view: done("Ann", changed=False, data=data))
    assert again(books("on", "by")) == data
    assert again(books("on2", "by2")) is None


def test_a_record_with_nested_fields_and_lines_replays(learned):
    def statement(number, items, headings=REORDERED):
        facts = f"<dl><dt>Number<dd>{number}<dt>City<dd>Oslo</dl><h2>Lines</h2>"
        return facts + table(items, headings)

    def data(number, items):
        return {"number": number, "to": {"city": "Oslo"}, "lines": items}

    labels = {"number": "Number", "to": {"city": "City"}, "lines": [COLUMNS]}
    answer = done("Oslo", changed=False, data=data(71, TODAY[:3]), labels=labels)
    again = learned(statement(71, TODAY[:3]), lambda view: answer)
    assert again(statement(72, LATER[:5], sorted(REORDERED))) == data(72, LATER[:5])


def test_a_list_that_the_model_chose_from_stays_live(learned):
    chosen = [TODAY[0], TODAY[2]]
    again = learned(table(TODAY[:3]), lambda view: done("Open", changed=False, data=chosen))
    assert again(table(TODAY[:3])) is None


def test_a_list_that_was_empty_is_learned_once_it_has_items(api, site, model):
    goal = f"Return the invoices ({uuid.uuid4().hex})"
    site["/"] = "<a href=/list>Invoices</a>"
    for items in ([], [], TODAY[:3]):
        site["/list"] = "<h1>Your account</h1>" + table(items)
        model.brain = lambda view, items=items: (
            done("Your account", changed=False, data=items)
            if "Your account" in view.page
            else [view.do("click", "Invoices")]
        )
        assert runs.complete(api, goal, site.url)["output"] == items
    site["/list"], model.brain = table(LATER[:5]), lambda view: stop("asked")
    assert runs.complete(api, goal, site.url)["output"] == LATER[:5]


def for_inputs(api, site, model, goal, brain, *values):
    site["/"], model.brain = table(TODAY), brain
    blocks = [
        agents.block("goto_url", "open", url=site.url),
        agents.block("extraction", "read", data_extraction_goal=goal),
    ]
    agent_id = agents.save(api, blocks, [agents.parameter("it")])
    for value in values:
        output = agents.complete(api, agent_id, it=value)["output"]
        model.brain = lambda view: stop("asked")
    return output["read_output"]["extracted_information"]


def test_a_filter_follows_its_input(api, site, model):
    brain = collector(TODAY[0], where={"Status": "Open"}, source="it")
    found = for_inputs(api, site, model, "The invoices that are {{ it }}", brain, "Open", "Paid")
    assert found == [item for item in TODAY if shown(item)["Status"] == "Paid"]


def test_a_bare_value_follows_the_row_of_its_input(api, site, model):
    first, other = TODAY[3], TODAY[14]
    said = {"data": first["total"], "labels": "Amount", "where": {"Invoice": first["id"]}}
    answer = done(first["id"], source="it", **said)
    goal = "The amount of {{ it }}"
    found = for_inputs(api, site, model, goal, lambda view: answer, first["id"], other["id"])
    assert found == other["total"]
