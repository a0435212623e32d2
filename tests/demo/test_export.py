"""Routines that Gofer learned, exported and run without it."""

import json
import re
from email import message_from_bytes

import pytest

from gofer_cli.demo.portal import Portal
from gofer_cli.demo.show import BUNDLED
from tests.support import runs
from tests.support.model import done
from tests.support.site import attachment

FORM = """<h1>Order</h1><form method=post action=/send enctype=multipart/form-data>
<label>Full name * <input name=name></label> <input name=città placeholder="Città">
<p>Phone: <input name=phone></p> <label>Notes <textarea name=notes></textarea></label>
<label for=d>Due</label><input id=d type=date name=due>
<label>Size <select name=size><option>Small<option value=l>Large</select></label>
<label>Extras <select name=extras multiple><option>Lid<option>Tray<option>Bag</select></label>
<fieldset><legend>Billing</legend><label>Zip <input name=billing></label></fieldset>
<fieldset><legend>Shipping</legend><label>Zip <input name=shipping></label></fieldset>
<label><input type=checkbox name=news checked> News</label>
<label><input type=checkbox name=terms hidden> Terms</label>
<label><input type=radio name=speed value=slow> Slow</label>
<label><input type=radio name=speed value=fast> Fast</label>
<input type=hidden name=colour><div role=combobox aria-label=Colour
  onclick="list.hidden = false">Pick</div><ul id=list hidden
  onclick="forms[0].colour.value = event.target.textContent; this.hidden = true">
  <li role=option>Dark red<li role=option>Red</ul>
<label>Plan <input type=file name=plan></label>
<button type=button onmouseenter="hovered.value = 'yes'">Help</button>
<input type=hidden name=hovered>
<span style="cursor: pointer" ondblclick="forms[0].twice.value = 'yes'">Star</span>
<input type=hidden name=twice><input type=hidden name=scrolled><input type=hidden name=key>
<script>onscroll = () => document.forms[0].scrolled.value = scrollY > 2000;
  onkeydown = (e) => { if (e.key == "Escape") document.forms[0].key.value = e.key }</script>
<button style="position: fixed; top: 0; right: 0" onclick="return confirm('Sure?')">Send</button>
</form><div style="height: 4000px"></div>"""


@pytest.fixture
def export(api, site, model):
    """Has Gofer learn a task, a reply for each function of the view, and returns its script."""

    def export(goal, *replies, **fields):
        def brain(view):
            turn = view.history.count("Your note")
            return {"note": f"Turn {turn}", "actions": replies[turn](view)}

        model.brain = brain
        run = runs.complete(api, goal, site.url, **fields)
        site.requests.clear()
        return api.get(f"/v1/routines/{run['learned_routine_id']}/script").text

    return export


def succeeded(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def stopped(result):
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    return result.stderr


def parts_of(request):
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    names = re.findall(r'; name="(.*?)"', request.body.decode())
    parts = message_from_bytes(head + request.body).get_payload()
    return [(n, p.get_payload(decode=True).decode()) for n, p in zip(names, parts, strict=True)]


def test_the_demos_routine_fetches_a_fresh_invoice(gofer, run_script, tmp_path):
    script = gofer("routine", "export", gofer("routine", "import", BUNDLED).stdout.strip()).stdout
    with Portal() as portal:
        newest, login = portal.newest, {"LOGIN_USERNAME": portal.username}
        run = lambda **env: run_script(script, "--url", portal.url, "--out", "in", **login, **env)  # noqa: E731
        assert "set the environment variables LOGIN_PASSWORD" in run().stderr
        assert "HTTP 403" in stopped(run(LOGIN_PASSWORD="not this one"))
        (tmp_path / "in" / f"{newest.number}.pdf").write_text("An earlier file")
        output = succeeded(run(LOGIN_PASSWORD=portal.password))
    total = newest.total_cents / 100
    assert output == {"number": newest.number, "date": str(newest.issued), "total": total}
    assert portal.served == [newest]
    saved = {path.name: path.read_bytes() for path in (tmp_path / "in").iterdir()}
    assert saved == {
        f"{newest.number}.pdf": b"An earlier file",
        f"{newest.number} (2).pdf": newest.pdf,
    }


def test_every_kind_of_input_reaches_the_site(export, run_script, api, site, tmp_path):
    site["/"] = FORM
    site["POST /send"] = lambda _: f"Order {7000 + len(site.requests)} was received"
    upload = api.post("/v1/upload_file", files={"file": ("plan.txt", b"old")}).json()["s3_uri"]

    def fill(view):
        shipping = re.findall(r'\[(\d+)\] textbox "Zip"', view.page)[1]
        return [
            view.do("fill", "Full name *", text='O\'Neil "Co" \\ {x}'),
            view.do("fill", "Città", text="Forlì"),
            view.do("fill", "Phone", text="55"),
            view.do("fill", "Notes", text="one\ntwo"),
            view.do("fill", "Due", text="2031-04-03"),
            view.do("select", "Size", option="large"),
            view.do("select", "Extras", option=["Lid", "Bag"]),
            {"do": "fill", "ref": shipping, "text": "N1", "from": "task"},
            view.do("check", "News", on=False),
            view.do("check", "Terms"),
            view.do("check", "Fast"),
            view.do("select", "Colour", option="Red"),
            view.do("upload", "Plan", files=["plan.txt"]),
            view.do("hover", "Help"),
            view.do("click", "Star", double=True),
            view.do("press", keys="esc"),
            view.do("scroll", to="bottom"),
            view.do("click", "Send", confirm=True),
        ]

    finish = lambda view: done(re.search(r"Order \d+ was received", view.page)[0])  # noqa: E731
    script = export("Order for 2031-04-03", fill, finish, files=[upload])
    (tmp_path / "new.txt").write_text("new plan")
    assert succeeded(run_script(script, "--file", "new.txt")) is None
    [request] = site.received("/send")
    assert parts_of(request) == [
        ("name", 'O\'Neil "Co" \\ {x}'),
        ("città", "Forlì"),
        ("phone", "55"),
        ("notes", "one\r\ntwo"),
        ("due", "2031-04-03"),
        ("size", "l"),
        ("extras", "Lid"),
        ("extras", "Bag"),
        ("billing", ""),
        ("shipping", "N1"),
        ("terms", "on"),
        ("speed", "fast"),
        ("colour", "Red"),
        ("plan", "new plan"),
        ("hovered", "yes"),
        ("twice", "yes"),
        ("scrolled", "true"),
        ("key", "Escape"),
    ]


@pytest.mark.slow
def test_tabs_history_frames_and_waits(export, run_script, site, tmp_path):
    site["/"] = "<a href=/help target=_blank>Help</a><iframe title=Search src=/frame></iframe>"
    site["/help"] = "<a href=/guide>Guide</a>"
    site["/guide"] = attachment("guide.txt", b"Read me")
    site["/other"] = "<a href=/>Home</a>"
    site["/frame"] = "<form method=post action=/find><input name=q aria-label=Query></form>"
    site["POST /find"] = "<script>setTimeout(() => document.write('Found it'), 800)</script>"
    script = export(
        "Look around",
        lambda view: [view.do("click", "Help")],
        lambda view: [view.do("download", "Guide"), view.do("tab", number=1)],
        lambda view: [view.do("tab", number=2, close=True), view.do("goto", url="/other")],
        lambda view: [view.do("back")],
        lambda view: [
            view.do("fill", "Query", text="tape"),
            view.do("press", "Query", keys="Enter"),
            view.do("wait", text="Found it"),
        ],
        lambda view: done("Found it"),
    )
    site["/help"] = "<a href=/guide target=_blank>Guide</a>"
    succeeded(run_script(script))
    visited = [request.path for request in site.requests if request.path not in ("/", "/frame")]
    assert visited == ["/help", "/guide", "/other", "/find"]
    assert site.posted("/find") == [{"q": "tape"}]
    assert (tmp_path / "guide.txt").read_bytes() == b"Read me"


@pytest.mark.parametrize("layout", ["table", "cards"])
def test_a_named_row_is_followed_and_no_other_is_taken(export, run_script, site, layout):
    def show(*names):
        form = "<form method=post action=/cancel><button name=who value={0}>Cancel</button></form>"
        row = "<tr><td>{0}<td>%s" if layout == "table" else "<div class=card><b>{0}</b>%s</div>"
        rows = "".join(map((row % form).format, names))
        page = f"<table><tr><th>Firm<th>Action{rows}</table>" if layout == "table" else rows
        site["/"] = f"<h1>Birch</h1><hr>{page}"

    def cancel(view):
        return [{"do": "click", "ref": re.findall(r"\[(\d+)\]", view.page)[1], "from": "task"}]

    site["POST /cancel"] = "Cancelled"
    show("Alder", "Birch")
    script = export("Cancel the order from Birch", cancel, lambda view: done("Cancelled"))
    show("Birch", "Cedar", "Alder")
    succeeded(run_script(script))
    show("Cedar", "Alder")
    assert "step 1" in stopped(run_script(script, impatient=True))
    assert site.posted("/cancel") == [{"who": "Birch"}]


@pytest.mark.slow
def test_a_record_comes_from_the_rules_row_or_not_at_all(export, run_script, site):
    def show(*rows, pager=""):
        cells = "".join("<tr><td>" + "<td>".join(row.split("|")) for row in rows)
        site["/"] = f"""<p><b>Market:</b> <span style="text-transform: uppercase">North</span>
            <table><tr><th>Firm<th>Stock<th>Price{cells}</table>{pager}"""

    show("Alder|yes|9,50 €", "Birch|yes|12,00 €")
    finish = done(
        "Alder",
        source={"min": "Price", "where": {"Stock": "yes"}},
        changed=False,
        data={"market": "North", "firm": "Alder", "price": 9.5},
        labels={"market": "Market", "firm": "Firm", "price": "Price"},
    )
    script = export("Find the cheapest offer in stock", lambda view: finish)
    show("Alder|yes|1.200,00 €", "Birch|no|2,00 €", "Cedar|yes|30,25 €")
    assert succeeded(run_script(script)) == {"market": "North", "firm": "Cedar", "price": 30.25}
    show("Alder|yes|5,00 €", "Cedar|yes|3,00 €", pager="<a href=/2>Next</a>")
    assert "more pages" in stopped(run_script(script, impatient=True))
    show("Cedar|yes|3,00 $")
    assert "a new kind of value" in stopped(run_script(script, impatient=True))


def test_a_changed_form_is_not_sent_and_success_needs_fresh_evidence(export, run_script, site):
    form = "<form method=post action=/><label>Name <input name=n></label>{}<button>Save</button>"
    site["/"], site["POST /"] = form.format(""), "Profile saved"
    script = export(
        "Save the profile",
        lambda view: [view.do("fill", "Name", text="Birch"), view.do("click", "Save")],
        lambda view: done("Profile saved"),
    )
    site["/"] = form.format("<label>Country <input name=c></label>")
    assert 'a new field, "Country"' in stopped(run_script(script, impatient=True))
    assert site.posted("/") == []
    for before, after, why in [
        ("", "Try later", '"Profile saved" is not on the page'),
        ("", "Profile saved <p class=error>Name is taken", "Name is taken"),
        ("<p>Profile saved</p>", "Profile saved", "on the page already"),
    ]:
        site["/"], site["POST /"] = before + form.format(""), after
        assert why in stopped(run_script(script, impatient=True))
    assert site.posted("/") == [{"n": "Birch"}] * 3


def test_a_live_step_ends_the_script_and_a_password_stays_out_of_it(
    export, run_script, site, new_site
):
    field = "<form method=post action={}/in><input type=password name=p aria-label=Password></form>"
    site["/"] = "<iframe title=Login src=/frame></iframe>"
    site["/frame"], site["POST /in"] = field.format(""), "<a href=/best>Best offer</a>"
    site["/best"] = "Welcome"
    script = export(
        "Sign in with the password open-sesame, and open what looks best",
        lambda view: [
            view.do("fill", "Password", text="open-sesame"),
            view.do("press", keys="Enter", repeatable=True),
        ],
        lambda view: [view.do("click", "Best offer", source="page")],
        lambda view: done("Welcome", changed=False),
    )
    assert "open-sesame" not in script
    result = run_script(script, PASSWORD="changed since")
    assert result.returncode == 3
    assert 'click link "Best offer" needs the model' in result.stderr
    assert (site.posted("/in"), site.received("/best", "GET")) == ([{"p": "changed since"}], [])

    other = new_site()
    other["/frame"] = field.format("")
    site["/"] = f"<iframe title=Login src={other.url}/frame></iframe>"
    assert "LOGIN_ORIGINS" in stopped(run_script(script, PASSWORD="changed since"))
    assert other.posted("/in") == []
