import json
import uuid

import pytest

from tests.support import agents, runs
from tests.support.invoices import COLUMNS, SCHEMA, collector, invoices, rows, shown, table
from tests.support.model import done
from tests.support.site import Response

ALL = invoices(500)
BOX = "<h1>Invoices</h1><div id=list style='height:600px;width:700px'></div>"
PARTS = {"id": "text", "day": "date", "total": "number"}


def given(items, **variables):
    variables["ROWS"] = items
    return f"<script>Object.assign(window, {json.dumps(variables)})</script>"


@pytest.fixture
def gather(api, site, model):
    def gather(html, brain=None):
        site["/"] = html
        model.brain = brain or collector(ALL[0])
        goal = f"Return every invoice ({uuid.uuid4().hex})"
        return runs.run(api, goal, site.url, data_extraction_schema=SCHEMA)

    return gather


def whole(run):
    assert run["status"] == "completed", run["failure_reason"]
    return run["output"]


@pytest.mark.parametrize(
    ("library", "html", "variables", "columns"),
    [
        pytest.param("ag-grid", BOX, {}, COLUMNS, marks=pytest.mark.slow),
        ("datatables", "<table></table>", {}, COLUMNS),
        ("react-window", BOX, {"PLAIN": True}, PARTS),
        pytest.param("react-window", BOX, {}, PARTS, marks=pytest.mark.slow),
        pytest.param(
            "ag-grid", BOX, {"OPTIONS": {"pagination": True}}, COLUMNS, marks=pytest.mark.slow
        ),
    ],
    ids=["ag-grid", "datatables", "react-window", "react-window-aria", "ag-grid-paged"],
)
def test_all_500_rows_arrive_once_each(gather, widget, model, library, html, variables, columns):
    page = widget(library, html + given(list(map(shown, ALL)), **variables))
    assert whole(gather(page, collector(ALL[0], columns))) == ALL
    assert "500 items, complete" in model.views[1].page
    assert max(len(view.text) for view in model.views) < 12_000


@pytest.mark.slow
def test_columns_that_a_grid_draws_only_when_scrolled_to_are_gathered(gather, widget):
    filler = {f"Extra{n}": "x" for n in range(10)}
    wide = [{"Invoice": item["id"], **filler, **shown(item)} for item in ALL[:60]]
    assert whole(gather(widget("ag-grid", BOX + given(wide)))) == ALL[:60]


def paged(items, pager, broken=None):
    def answer(request):
        page = int(request.query.get("page", 1))
        if page == broken:
            return Response("Server error", 500)
        return table(items[page * 20 - 20 : page * 20]) + pager(page, -(-len(items) // 20))

    return answer


def next_link(page, last):
    return f"<a href=?page={page + 1}>Next</a>" * (page < last)


def numbers(page, last):
    links = (f"<a href=?page={n}>{n}</a>" if n != page else str(n) for n in range(1, last + 1))
    return f"<p>{' '.join(links)}"


@pytest.mark.parametrize("pager", [next_link, numbers])
def test_server_side_pages_are_each_read_once(gather, site, pager):
    assert whole(gather(paged(ALL[:57], pager))) == ALL[:57]
    assert [request.query.get("page") for request in site.requests] == [None, "2", "3"]


MORE = """<script>let at = 20; async function more() {
  const answer = await fetch(`/more?at=${at}`);
  if (!answer.ok) return;
  document.querySelector("tbody").insertAdjacentHTML("beforeend", await answer.text());
  if ((at += 20) >= 80) document.querySelector("#end").remove();
}</script>"""
BUTTON = "<button id=end onclick=more()>Load more</button>"
ENDLESS = """<style>td {height: 60px}</style><p id=end>.</p><script>
new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(more, 100))
  .observe(end)</script>"""


def serve_more(site, broken=None):
    def answer(request):
        at = int(request.query["at"])
        return Response(rows(ALL[at : at + 20]), 500 if at == broken else 200)

    site["/more"] = answer


@pytest.mark.parametrize(
    "trigger",
    [BUTTON, ENDLESS, pytest.param(ENDLESS.replace("100", "1500"), marks=pytest.mark.slow)],
    ids=["button", "scroll", "late"],
)
def test_a_list_that_loads_more_is_read_to_its_end(gather, site, trigger):
    serve_more(site)
    assert whole(gather(table(ALL[:20]) + MORE + trigger)) == ALL[:80]


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (table(ALL[:40]) + "<p>Showing 1-40 of 57", "there are 57"),
        (table(ALL[:20]) + MORE + ENDLESS, "a request for more of it failed"),
        (table(ALL[:40]) + "<form method=post action=/save><button>Next", '"Next" may lead'),
        pytest.param(paged(ALL, next_link, 3), "a page without it", marks=pytest.mark.slow),
    ],
    ids=["count", "request", "wizard", "page"],
)
def test_a_partial_list_fails_and_keeps_what_it_has(gather, site, html, reason):
    serve_more(site, broken=40)
    run = gather(html)
    assert (run["status"], run["output"]) == ("failed", ALL[:40])
    assert reason in run["failure_reason"]
    assert not site.posted("/save")


def test_a_partial_list_that_the_model_writes_out_fails_too(gather):
    def brain(view):
        gathered = "PARTIAL" in view.page
        return done("INV-1000", changed=False, data=ALL[:3]) if gathered else [{"do": "collect"}]

    run = gather(table(ALL[:3]) + "<p>Showing 1-3 of 57", brain)
    assert "Only a part of the list" in run["failure_reason"]


def test_the_model_can_point_at_a_pager_in_any_language(gather):
    def brain(view):
        first = "(gathered list" not in view.page
        return [view.do("collect", "Dalej")] if first else collector(ALL[0])(view)

    pages = paged(ALL[:57], lambda *at: next_link(*at).replace("Next", "Dalej"))
    assert whole(gather(pages, brain)) == ALL[:57]


@pytest.mark.slow
def test_an_extraction_block_reads_a_table_that_is_too_long_to_show(api, site, model):
    many = invoices(9000)
    site["/"] = table(many)
    model.brain = collector(many[0])
    blocks = [
        agents.block("goto_url", "open", url=site.url),
        agents.block("extraction", "read", data_extraction_goal="Invoices", data_schema=SCHEMA),
    ]
    run = agents.complete(api, agents.save(api, blocks))
    assert run["output"]["read_output"]["extracted_information"] == many
    assert max(len(view.text) for view in model.views) < 12_000


def test_a_pager_in_an_unknown_language_keeps_a_list_from_passing_as_whole(gather):
    run = gather(table(ALL[:20]) + "<a href=?page=2>Seuraava</a>")
    assert run["failure_category"] == "partial_list"


def test_a_limit_stops_the_paging(gather, site):
    def page(request):
        at = int(request.query.get("offset", 0))
        return table(ALL[at : at + 20]) + f"<a href=?offset={at + 20}>Weiter</a>"

    run = gather(page, collector(ALL[0], collect={"limit": 30}, limit=30))
    assert run["output"] == ALL[:30]
    assert [r.query for r in site.received("/", "GET")] == [{}, {"offset": "20"}]
