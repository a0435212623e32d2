import hashlib

import pytest

from tests.support.site import Response, attachment


def form(fields):
    return f"<form method=post action=/save>{fields}<button>Save</button></form>"


@pytest.fixture(autouse=True)
def saving(site):
    site["POST /save"] = "Saved"


def test_fields_of_every_kind_are_posted(drive, site):
    drive(
        form("""<input aria-label=Name name=name value=old>
        <textarea aria-label=Note name=note></textarea>
        <input aria-label=Day type=date name=day><input aria-label=Gone name=gone value=x>
        <select aria-label=Size name=size><option>S<option value=m>Medium</select>
        <label><input type=checkbox name=gift checked> Gift</label>
        <input type=checkbox name=news id=n hidden><label for=n>News</label>
        <input type=hidden name=rich id=r>
        <div contenteditable aria-label=Rich oninput="r.value=this.innerText">old</div>"""),
        lambda v: [
            v.do("fill", "Name", text="Zoë {{x}} <b>"),
            v.do("fill", "Note", text="one\ntwo"),
            v.do("fill", "Day", text="2031-04-03"),
            v.do("fill", "Gone", text=""),
            v.do("select", "Size", option="medium"),
            v.do("check", "Gift"),
            v.do("check", "News"),
            v.do("fill", "Rich", text="Hello"),
            v.do("press", "Name", keys="Enter"),
        ],
    )
    assert site.posted("/save") == [
        {"name": "Zoë {{x}} <b>", "note": "one\r\ntwo", "day": "2031-04-03", "gone": ""}
        | {"size": "m", "gift": "on", "news": "on", "rich": "Hello"}
    ]


@pytest.mark.parametrize(
    ("field", "action", "told"),
    [
        (
            "<input aria-label=F oninput=\"this.value=''\">",
            {"do": "fill", "text": "a"},
            "didn't keep",
        ),
        ("<input aria-label=F maxlength=2>", {"do": "fill", "text": "abcd"}, 'shows "ab"'),
        (
            "<input aria-label=F oninput=\"this.value=this.value.replace('.','')\">",
            {"do": "fill", "text": "12.50"},
            "didn't keep",
        ),
        ("<input aria-label=F onblur=\"this.value=''\"><input aria-label=G>", None, 'emptied "F"'),
        ("<input aria-label=F type=date>", {"do": "fill", "text": "3/4/31"}, "like 2031-04-03"),
        (
            "<select aria-label=F><option>A<option>B</select>",
            {"do": "select", "option": "C"},
            "A; B",
        ),
    ],
)
def test_a_value_that_did_not_land_stops_the_batch(drive, site, field, action, told):
    def turn(v):
        first = (
            [{**action, "ref": v.ref("F")}] if action else [v.do("fill", n, text="a") for n in "FG"]
        )
        return [*first, v.do("click", "Save")]

    assert told in drive(form(field), turn).history
    assert not site.posted("/save")


def test_a_custom_dropdown_takes_the_exact_option(drive, site):
    drive(
        form("""<input type=hidden name=city id=city>
        <div role=combobox aria-label=City tabindex=0 onclick="setTimeout(show, 100)">Choose</div>
        <script>function show() {
          for (const name of ["York Town", "York"]) {
            const option = Object.assign(document.createElement("div"), {role: "option"});
            option.textContent = name;
            option.onclick = () => (city.value = name);
            document.body.append(option);
          }}</script>"""),
        lambda v: [v.do("select", "City", option="York"), v.do("click", "Save")],
    )
    assert site.posted("/save") == [{"city": "York"}]


def test_nothing_is_clicked_through_an_overlay(drive, site):
    overlay = "<div style='position:fixed;inset:0;background:#0008'>We use cookies</div>"
    view = drive(form("") + overlay, lambda v: [v.do("click", "Save")])
    assert "covered by" in view.history
    assert "We use cookies" in view.history
    assert not site.posted("/save")


def test_a_batch_stops_when_the_page_is_replaced(drive, site):
    site["/next"] = "<a href=/next>Next</a>" + form("")
    view = drive(site.routes["GET /next"], lambda v: [v.do("click", "Next"), v.do("click", "Save")])
    assert "the page changed" in view.history
    assert not site.posted("/save")


def test_a_confirmation_is_declined_unless_asked_for(drive, site, model):
    drive(
        "<form method=post action=/save onsubmit=\"return confirm('Delete all?')\"><button>Delete",
        lambda v: [v.do("click", "Delete")],
        lambda v: [v.do("click", "Delete", confirm=True)] if not site.posted("/save") else [],
    )
    assert '"Delete all?" and was declined' in model.views[1].history
    assert len(site.posted("/save")) == 1


def test_a_popup_is_followed_until_it_closes_itself(drive, site, model):
    site["/popup"] = "<button onclick=\"opener.out.textContent='Signed in'; window.close()\">Allow"
    view = drive(
        "<button onclick=\"window.open('/popup')\">Connect</button><p id=out>",
        lambda v: [v.do("click", "Connect")],
        lambda v: [v.do("click", "Allow")],
    )
    assert "tab 2: (this one)" in model.views[1].page
    assert "Signed in" in view.page


def test_tabs_history_hover_and_scrolling(drive, site, model):
    site["/two"] = "Second"
    drive(
        """<a href=/two target=_blank>New</a>
        <style>nav a{display:none} nav:hover a{display:block}</style>
        <nav><button>Menu</button><a href=/two>Hidden item</a></nav>
        <div style="height:3000px"></div>
        <script>onscroll = () => scrollY > 2000 && document.body.append("Loaded more")</script>""",
        lambda v: [v.do("click", "New")],
        lambda v: [v.do("tab", number=2, close=True)],
        lambda v: [v.do("hover", "Menu")],
        lambda v: [v.do("scroll", to="bottom")],
        lambda v: [v.do("goto", url="/two")],
        lambda v: [v.do("back")],
    )
    expected = ("Menu", "Second", "Menu", "Hidden item", "Loaded more", "Second", "Menu")
    assert [text in view.page for text, view in zip(expected, model.views, strict=True)] == [
        True
    ] * 7


def test_downloads_of_each_kind_arrive_whole_and_never_overwrite(drive, site, api):
    site["/a"] = attachment("report.pdf", b"%PDF-1 first")
    site["POST /b"] = attachment("report.pdf", b"%PDF-1 second")
    site["/c"] = attachment("../../up.txt", b"third")
    site["/d.pdf"] = Response(b"%PDF-1 inline", headers={"Content-Type": "application/pdf"})
    site["/e"] = attachment("fake.pdf", b"<!DOCTYPE html><p>Please sign in")
    view = drive(
        """<a href=/a>A</a><form method=post action=/b><button>B</button></form>
        <a href=/c target=_blank>C</a> <a href=/d.pdf>D</a> <a href=/e>E</a>
        <a id=blob download=blob.csv>F</a>
        <script>blob.href = URL.createObjectURL(new Blob(["a,b"]))</script>""",
        lambda v: [v.do("click" if name == "A" else "download", name) for name in "ABCDFE"],
    )
    files = {file["filename"]: file for file in view.run["downloaded_files"]}
    contents = {name: api.get(file["url"]).content for name, file in files.items()}
    (climber,) = [name for name in contents if name.endswith("up.txt")]
    assert "/" not in climber
    assert contents == {
        "report.pdf": b"%PDF-1 first",
        "report (2).pdf": b"%PDF-1 second",
        climber: b"third",
        "d.pdf": b"%PDF-1 inline",
        "blob.csv": b"a,b",
    }
    assert files["d.pdf"]["checksum"] == hashlib.sha256(b"%PDF-1 inline").hexdigest()
    assert "is a web page" in view.history


def test_only_the_runs_own_files_can_be_uploaded(drive, site, api, model):
    uri = api.post("/v1/upload_file", files={"file": ("cv.txt", b"my life")}).json()["s3_uri"]
    drive(
        """<form method=post action=/save enctype=multipart/form-data>
        <input type=file name=a aria-label=CV hidden><input type=file name=b id=b hidden>
        <button type=button onclick="b.click()">Browse</button><button>Save</button></form>""",
        lambda v: [v.do("upload", "CV", files=[__file__])],
        lambda v: [
            *(v.do("upload", n, files=["cv.txt"]) for n in ("CV", "Browse")),
            v.do("click", "Save"),
        ],
        files=[uri],
        goal="Upload my CV",
    )
    assert "there is no file" in model.views[1].history
    assert [request.body.count(b"my life") for request in site.received("/save")] == [2]


def test_a_wait_lasts_the_seconds_that_were_asked_for(drive, site):
    page = """<button onclick="window.at = Date.now()">One</button>
    <button onclick="fetch('/save', {method: 'POST', body: 'ms=' + (Date.now() - at)})"
    >Two</button>"""
    drive(page, lambda v: [v.do("click", "One"), v.do("wait", seconds=0.5), v.do("click", "Two")])
    assert int(site.posted("/save")[0]["ms"]) >= 500


def test_an_element_that_comes_to_the_front_on_each_hover_gets_its_click(drive, site):
    page = """<div><button onmouseover="this.parentNode.append(this)"
        onmouseup="fetch('/save', {method: 'POST'})">Pick</button></div>"""
    drive(page, lambda v: [v.do("click", "Pick")])
    assert len(site.received("/save")) == 1
