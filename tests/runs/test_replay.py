import re

import pytest

from tests.support import runs
from tests.support.model import done, stop
from tests.support.site import attachment

GOAL = "Download the newest invoice"
NEWEST = {"max": "Issued"}
SCHEMA = {"number": "string", "issued": "date", "total": "number"}


class Invoices:
    def __init__(self, site):
        self.site = site

    def show(self, *rows, pager=""):
        cells = "".join(
            f"<tr><td><a href=/i/{n}>{n}</a><td>{day}<td>{sum_}" for n, day, sum_ in rows
        )
        self.site["/"] = f"<table><tr><th>Invoice<th>Issued<th>Sum{cells}</table>{pager}"
        for number, day, total in rows:
            self.site[f"/i/{number}"] = f"""<h1>Invoice {number}</h1><dl><dt>Issued<dd>{day}</dl>
                <p><b>Total:</b> {total}<p><a href=/pdf/{number}>PDF</a>"""
            self.site[f"/pdf/{number}"] = attachment(f"{number}.pdf", b"%PDF " + number.encode())

    @property
    def fetched(self):
        return [r.path[5:] for r in self.site.requests if r.path.startswith("/pdf/")]


@pytest.fixture
def invoices(site):
    invoices = Invoices(site)
    invoices.show(("A-101", "13/01/2031", "$5.00"), ("A-102", "14/03/2031", "$1,200.50"))
    return invoices


def brain(source):
    def answer(view):
        if "Downloaded" in view.history:
            data = {"number": "A-102", "issued": "2031-03-14", "total": 1200.5}
            labels = {"number": "Invoice", "issued": "Issued", "total": "Total"}
            return done("A-102.pdf", changed=False, data=data, labels=labels)
        if '"PDF"' in view.page:
            return [view.do("download", "PDF")]
        return [view.do("click", "A-102", source=source)]

    return answer


@pytest.fixture
def learn(api, site, model):
    def learn(brain, goal=GOAL, **fields):
        model.brain = brain
        runs.complete(api, goal, site.url, **fields)
        model.reset()
        model.brain = lambda view: stop("The model was asked.")
        return lambda **more: runs.run(api, goal, site.url, **fields, **more)

    return learn


def test_a_form_replays_with_no_model_and_fresh_evidence(learn, model, form):
    again = learn(form.brain, form.goal)
    result = again()
    assert (result["status"], result["mode"], model.views) == ("completed", "replay", [])
    assert form.posts == [form.values] * 2
    assert result["evidence"][0]["value"] == "Received as case 7002"
    assert again(disable_cache=True)["failure_reason"] == "The model was asked."


def test_a_replay_leaves_a_control_that_has_become_a_captcha(learn, site):
    def show(kind):
        site["/"] = f"""<form method=post action=/in><div class={kind}><label><input type=checkbox
            name=ok onclick="fetch('/touched')">Go on</label></div><button>Enter</button></form>"""

    def enter(view):
        if "Welcome" in view.page:
            return done("Welcome")
        return [view.do("check", "Go on"), view.do("click", "Enter")]

    site["POST /in"] = "Welcome"
    show("terms")
    again = learn(enter, "Tick the box, and enter")
    assert again()["mode"] == "replay"
    show("captcha")
    site.requests.clear()
    assert "doesn't solve CAPTCHAs" in again(ai_fallback=False)["failure_reason"]
    assert [request.path for request in site.requests] == ["/"]


def test_a_routine_belongs_to_its_organization(learn, stack, site, form):
    learn(form.brain, form.goal)
    with stack.client(stack.new_org()) as other:
        assert runs.run(other, form.goal, site.url)["failure_reason"] == "The model was asked."


def test_the_newest_row_and_its_record_are_found_afresh(learn, model, invoices):
    again = learn(brain(NEWEST), data_extraction_schema=SCHEMA)
    invoices.show(
        ("A-102", "14/03/2031", "$1,200.50"),
        ("A-207", "02/04/2031", "$-87.10"),
        ("A-900", "28/02/2031", "$9.00"),
    )
    assert again()["output"] == {"number": "A-207", "issued": "2031-04-02", "total": -87.1}
    assert invoices.fetched == ["A-102", "A-207"]
    assert not model.views


@pytest.mark.parametrize(
    ("rows", "pager", "why"),
    [
        ([("A-3", "01/02/2031", "$1"), ("A-4", "02/01/2031", "$1")], "", "two ways"),
        ([("A-3", "20/02/2031", "$1"), ("A-4", "20/02/2031", "$1")], "", "tie"),
        (
            [("A-3", "20/01/2031", "$1"), ("A-4", "20/02/2031", "$1")],
            "<a href=/2>Next</a>",
            "more pages",
        ),
    ],
)
def test_a_rule_that_is_not_sure_clicks_nothing(learn, site, invoices, rows, pager, why):
    again = learn(brain(NEWEST), data_extraction_schema=SCHEMA)
    invoices.show(*rows, pager=pager)
    site.requests.clear()
    result = again(ai_fallback=False)
    assert result["failure_category"] == "replay_mismatch"
    assert why in result["failure_reason"]
    assert [request.path for request in site.requests] == ["/"]


def test_a_value_in_another_unit_is_not_extracted(learn, invoices):
    again = learn(brain(NEWEST), data_extraction_schema=SCHEMA)
    invoices.show(("A-103", "15/03/2031", "€7.00"))
    assert "a new kind of value" in again(ai_fallback=False)["failure_reason"]


@pytest.mark.parametrize("source", ["task", "page", None])
def test_todays_row_is_never_baked_in(learn, invoices, source):
    """Even if the model wrongly declares that the task names it."""
    again = learn(brain(source), data_extraction_schema=SCHEMA)
    assert again()["failure_reason"] == "The model was asked."
    assert invoices.fetched == ["A-102"]


def test_a_rule_corrects_a_model_that_chose_the_wrong_row(api, site, model, invoices):
    model.brain = lambda v: (
        stop(v.history) if "FAILED" in v.history else [v.do("click", "A-101", source=NEWEST)]
    )
    assert "picks this row: A-102" in runs.run(api, GOAL, site.url)["failure_reason"]
    assert not site.received("/i/A-101", "GET")


@pytest.mark.parametrize("layout", ["table", "cards"])
def test_a_row_that_the_task_names_is_followed_when_rows_move(learn, site, layout):
    def show(*names):
        form = "<form method=post action=/cancel><button name=who value={0}>Cancel</button></form>"
        row = (
            f"<tr><td>{{0}}<td>{form}"
            if layout == "table"
            else f"<div class=card><b>{{0}}</b>{form}</div>"
        )
        rows = "".join(map(row.format, names))
        site["/"] = f"<table><tr><th>Firm<th>Action{rows}</table>" if layout == "table" else rows

    def cancel_birch(view):
        if "Cancelled" in view.page:
            return done("Cancelled")
        return [{"do": "click", "ref": re.search(r"Birch\W*\[(\d+)", view.page)[1], "from": "task"}]

    site["POST /cancel"] = "Cancelled"
    show("Alder", "Birch")
    again = learn(cancel_birch, "Cancel the order from Birch")
    show("Birch", "Cedar", "Alder")
    assert again()["mode"] == "replay"
    show("Cedar")
    assert again(ai_fallback=False)["failure_category"] == "replay_mismatch"
    assert site.posted("/cancel") == [{"who": "Birch"}] * 2


def test_a_new_field_is_repaired_before_the_submit_and_then_replays(learn, model, form):
    again = learn(form.brain, form.goal)
    form.show(extra="<label>Country <input name=country></label>")

    def repair(view):
        if "Received" in view.page:
            return form.brain(view)
        return [view.do("fill", "Country", text="Peru"), view.do("click", "Send")]

    model.brain = repair
    assert [again()["mode"] for _ in range(2)] == ["mixed", "replay"]
    assert form.posts[1:] == [form.values | {"country": "Peru"}] * 2


def test_a_repair_cannot_repeat_what_the_replay_sent(learn, site, model):
    page = """<button onclick="fetch('/order', {method: 'POST'}).then(r => r.text())
        .then(text => out.textContent = text)">Order</button><p id=out>"""
    site["/"], site["POST /order"] = page, "Order placed"
    again = learn(
        lambda v: done("Order placed") if "placed" in v.page else [v.do("click", "Order")], "Order"
    )
    site["POST /order"] = "Hmm"
    model.brain = lambda view: [view.do("click", "Order", again=True)]
    assert again()["status"] == "failed"
    assert len(site.received("/order")) == 2


def test_the_old_page_is_not_acted_on_while_the_next_is_slow(learn, site):
    def show(delay):
        first = f"<button onclick=\"setTimeout(() => location = '/?p=2', {delay})\">Go</button>"
        second = "<form method=post action=/send><button>Go</button></form>"
        site["/"] = lambda request: second if request.query else first

    site["POST /send"] = "Sent"
    show(0)
    again = learn(lambda v: done("Sent") if "Sent" in v.page else [v.do("click", "Go")], "Go twice")
    show(1500)
    assert again()["mode"] == "replay"
    assert len(site.received("/send")) == 2


def test_evidence_inside_a_refusal_does_not_complete_a_replay(learn, site):
    site["/"], site["POST /"] = "<form method=post><button>Claim", "Your claim: approved"
    again = learn(
        lambda v: done("approved") if "approved" in v.page else [v.do("click", "Claim")], "Claim"
    )
    assert again()["mode"] == "replay"
    site["POST /"] = "Your claim: not approved"
    assert again(ai_fallback=False)["failure_category"] == "replay_mismatch"


def test_raised_cents_are_not_read_as_more_digits(learn, site):
    site["/"] = "<p>Price: $120"
    answer = done("Price", changed=False, data={"price": 120}, labels={"price": "Price"})
    again = learn(lambda view: answer, "Read the price")
    site["/"] = "<p>Price: $130"
    assert again()["output"] == {"price": 130}
    site["/"] = "<p>Price: $12<sup>99</sup>"
    assert again(ai_fallback=False)["failure_category"] == "replay_mismatch"
