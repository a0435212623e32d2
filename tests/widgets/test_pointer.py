import json
from itertools import permutations

import pytest

from tests.support import runs
from tests.support.model import done
from tests.widgets.forms import form, slow, then_save

BOARD = """<body style=margin:0><canvas id=board width=160 height=100 tabindex=0
  style="position:absolute;left:200px;top:100px"></canvas>"""
LOGGER = """<script>for (const type of ["click", "contextmenu", "wheel", "keypress"])
  board.addEventListener(type, (e) => (document.forms[0].log.value +=
    `${type} ${e.key ?? [e.offsetX, e.offsetY, e.deltaY ?? ""]};`))</script>"""


def test_a_canvas_is_worked_by_coordinates(drive, site, model):
    drive(
        BOARD + form("", "log") + LOGGER,
        then_save(
            ("click_at", None, {"x": 210, "y": 120}),
            ("type", None, {"text": "ok"}),
            ("click_at", "board", {"x": 5, "y": 6, "right": True}),
            ("wheel", "board", {"dy": 40}),
        ),
        goal="Type ok on the board",
    )
    assert site.posted("/save") == [
        {"log": "click 10,20,;keypress o;keypress k;contextmenu 5,6,;wheel 80,50,40;"}
    ]
    pictured, plain = model.views
    assert 'canvas "board" corner 200,100 size 160x100' in pictured.page
    assert (pictured.has_image, "click_at x y" in pictured.text) == (True, True)
    assert "click_at x y" not in plain.text + plain.system


def test_a_signature_is_drawn_inside_a_frame(drive, site, widget):
    pad = form("<canvas aria-label=Sign width=300 height=100></canvas>", "strokes")
    site["/pad"] = widget("signature_pad", pad)
    drive(
        "<p>Contract</p><iframe src=/pad width=400 height=300 style=margin:50px></iframe>",
        then_save(("drag", "Sign", {"path": [[10, 10], [100, 80], [200, 20]]})),
    )
    assert json.loads(site.posted("/save")[0]["strokes"]) == [[[10, 10], [200, 20]]]


@pytest.mark.parametrize("mode", ["", slow("data-fallback")])
def test_items_are_sorted_and_moved(drive, site, widget, mode):
    lists = f"""<style>li{{padding:8px}} ul{{min-height:40px}}</style>
        <ul {mode}><li>A<li>B<li>C<li>D</ul><section><h3>Done</h3><ul {mode}></ul></section>"""
    drive(
        widget("sortablejs", form(lists, "order")),
        lambda v: [v.do("drag", "A", to_ref=v.ref("C")), v.do("drag", "D", to="B")],
        then_save(("drag", "C", {"to": "Done"})),
    )
    assert site.posted("/save") == [{"order": "DBA|C"}]


def test_a_drag_to_a_text_and_a_hover_menu_replay(twice, widget):
    page = """<style>li{padding:8px} nav button{display:none} nav:hover button{display:block}
        nav{height:60px}</style><ul><li>A<li>B<li>C</ul><nav><a href=#>More</a>
        <button type=button onclick="form.flag.value = 'set'">Flag</button></nav>"""
    html = widget("sortablejs", form(page, "order", "flag"))
    posted = twice(html, ("drag", "A", {"to": "C"}), ("hover", "More", {}), [("click", "Flag", {})])
    assert posted == {"order": "BCA", "flag": "set"}


def test_a_click_by_coordinates_is_never_replayed(api, site, model):
    site["/"] = BOARD + form("", "log") + LOGGER
    site["POST /save"] = "The mark is saved"
    spots = iter([210, 220])

    def brain(view):
        if "is saved" in view.page:
            return done("The mark is saved")
        return then_save(("click_at", None, {"x": next(spots), "y": 120}))(view)

    model.brain = brain
    for _ in range(2):
        runs.complete(api, "Mark the spot", site.url)
    assert site.posted("/save") == [{"log": "click 10,20,;"}, {"log": "click 20,20,;"}]


def test_shapes_get_refs_and_can_be_clicked_and_dragged(drive, site, model):
    drawing = """<svg width=150 height=150 style="position:absolute;left:300px;top:0">
        <circle id=ring cx=40 cy=40 r=25 fill=none stroke=#00f stroke-width=12 />
        <rect id=tile x=100 y=100 width=20 height=20 fill=red /></svg><script>
        const log = (text) => (document.forms[0].log.value += text);
        ring.onclick = () => log("ring;");
        tile.onmousedown = () => (onmouseup = (e) => (log([e.x, e.y]), (onmouseup = null)));
        </script>"""
    drive(
        form("", "log") + drawing,
        then_save(("click", "#0000ff circle", {}), ("drag", "red rect", {"by": [-30, 15]})),
    )
    assert 'shape "red rect" centre 410,110 size 20x20' in model.views[0].page
    assert site.posted("/save") == [{"log": "ring;380,125"}]


@pytest.mark.parametrize(
    ("html", "pictured"),
    [
        ("<div style='width:20px;height:20px;background:teal'></div>", True),
        (
            "<canvas id=c width=60></canvas><script>c.getContext('2d').fillRect(0,0,1,1)</script>",
            True,
        ),
        ("<canvas width=60></canvas>", False),
        ("<button><svg width=16 height=16><path d='M0 0H9V9z'/></svg></button>", True),
        (
            "<a href=/><svg width=90 height=90></svg></a><button><i class=bi-x-lg></i></button>",
            False,
        ),
    ],
)
def test_a_picture_comes_only_when_text_cannot_carry_the_page(drive, html, pictured):
    assert drive(f"<p>Pick one</p>{html}").has_image is pictured


@pytest.mark.slow
@pytest.mark.parametrize(("item", "order"), [("G", "ABCDGEFHI"), ("C", "ABDECFGHI")])
def test_an_item_of_a_grid_takes_the_place_that_it_is_dragged_to(drive, site, widget, item, order):
    items = "".join(f"<li style='height:60px;background:#eee'>{each}" for each in "ABCDEFGHI")
    grid = f"<ul style='display:grid;grid:auto/repeat(3,80px);gap:4px'>{items}</ul>"
    drive(widget("sortablejs", form(grid, "order")), then_save(("drag", item, {"to": "E"})))
    assert site.posted("/save") == [{"order": order}]


def floated(letters):
    items = "".join(f"<li>{each}" for each in letters)
    return f"""<style>ul{{width:270px;height:220px;padding:0;list-style:none}}
        li{{float:left;width:80px;height:60px;margin:3px;background:#eee}}</style><ul>{items}</ul>"""


@pytest.mark.parametrize("places", [[(0, 8), (8, 0), (2, 3)], slow([*permutations(range(9), 2)])])
def test_each_drag_in_a_floated_grid_lands_in_its_place(drive, site, widget, places):
    order, drags, orders = list("ABCDEFGHI"), [], []
    for start, end in places:
        drags.append(("drag", order[start], {"to": order[end]}))
        order.insert(end, order.pop(start))
        orders.append("".join(order))
    turns = [lambda v, d=each: [v.do(*d[:2], **d[2])] for each in drags]
    page = widget("jquery-ui", form(floated("ABCDEFGHI"), "order"))
    view = drive(page, *turns, then_save(), max_steps=100)
    assert "FAILED" not in view.history
    assert site.posted("/save")[0]["order"].split() == orders


WAYWARD = """<style>li{{padding:8px;cursor:move;user-select:none}}</style>
    <ul id=here><li>A<li>B<li>C<li>D</ul><ul id=there><li>X<li>Y<li>Z</ul><ul id=third><li>Q</ul>
    <script>const a = here.firstChild; onmouseup = () => {{ {drop} }}</script>"""


@pytest.mark.parametrize(
    ("to", "drop", "told"),
    [
        ("D", "here.children[1].after(a)", 'landed as number 2 of 4, after "B", not as number 4'),
        ("D", "", "FAILED: it is still in its old place"),
        slow("D", "here.innerHTML = '<li>B<li>A<li>C<li>D'", "landed as number 2 of 4"),
        slow("D", "there.append(a)", "landed in another list"),
        slow("X", "third.append(a)", "landed in another list"),
        slow("X", "there.append(a)", 'number 4 of 4, after "Z", not beside'),
        slow("D", "here.lastChild.append(' has A')", "and the page has changed: see how"),
    ],
)
def test_a_drag_that_lands_elsewhere_is_not_reported_as_done(drive, to, drop, told):
    assert told in drive(WAYWARD.format(drop=drop), lambda v: [v.do("drag", "A", to=to)]).history
