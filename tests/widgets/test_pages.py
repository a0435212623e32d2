import io
import time
import uuid

import pytest
from pypdf import PdfWriter

from tests.support import runs
from tests.support.model import done, stop
from tests.support.site import Response, attachment
from tests.widgets import libraries
from tests.widgets.forms import form, then_save


def test_a_late_frame_deep_in_a_frameset_is_filled_and_replayed(api, site, new_site, model):
    other = new_site()
    field = form("<input aria-label=City name=city>")
    site["/"] = "<frameset cols=30%,70%><frame name=menu src=/decoy><frame name=main src=/main>"
    site["/decoy"] = field
    site["/main"] = f"""<body><script>setTimeout(() => document.body.innerHTML =
        '<iframe title=Address src={other.url}/form></iframe>', 200)</script>"""
    other["/form"], other["POST /save"] = field, "Address was saved"

    def brain(view):
        if "was saved" in view.page:
            return done("Address was saved")
        view.page = view.page.partition('frame "Address"')[2]
        return then_save(("fill", "City", {"text": "Oslo"}))(view)

    model.brain, goal = brain, f"Save the city Oslo ({uuid.uuid4().hex})"
    runs.complete(api, goal, site.url)
    model.brain = lambda view: stop("It should have been replayed.")
    runs.complete(api, goal, site.url)
    assert (other.posted("/save"), site.posted("/save")) == ([{"city": "Oslo"}] * 2, [])


@pytest.mark.parametrize("library", ["sweetalert2", "cookieconsent"])
def test_an_overlay_is_reported_and_can_be_dismissed(drive, site, widget, model, library):
    drive(
        widget("overlays", f"<div id={library}>{form('')}</div>"),
        then_save(),
        lambda v: [v.do("click", "Got it", aside=True), v.do("click", "Save")],
    )
    assert "covered by" in model.views[1].history
    assert "We use cookies" in model.views[1].page
    assert len(site.posted("/save")) == 1


def test_alerts_prompts_and_leaving_never_hang(drive, site):
    site["/away"], site["POST /name"] = "Elsewhere", "ok"
    view = drive(
        """<button onclick="alert('Mind the gap')">Warn</button>
        <button onclick="fetch('/name', {method: 'POST', body: prompt('Name?')})">Ask</button>
        <a href=/away>Leave</a><script>onbeforeunload = (e) => e.preventDefault()</script>""",
        lambda v: [
            v.do("click", "Warn"),
            v.do("click", "Ask", confirm="Ada"),
            v.do("click", "Leave"),
        ],
    )
    assert '"Mind the gap"' in view.history
    assert [request.body for request in site.received("/name")] == [b"Ada"]
    assert "Elsewhere" in view.page


def test_an_advert_that_opens_beside_a_click_is_not_followed(drive, site, new_site):
    adverts = new_site()
    adverts["/"], site["POST /save"] = "You have won", "Saved"
    view = drive(f"{form('')}<script>onclick = () => open('{adverts.url}')</script>", then_save())
    assert "Saved" in view.page
    assert "tab 1: (this one)" in view.page


def test_files_that_scripts_save_or_that_come_slowly_arrive_whole(drive, site, widget, api):
    writer, pdf = PdfWriter(), io.BytesIO()
    writer.add_blank_page(100, 100)
    writer.write(pdf)
    libraries.serve(site, "pdfjs-dist/legacy/build/pdf.worker.min.mjs")
    site["/shown.pdf"] = Response(pdf.getvalue(), headers={"Content-Type": "application/pdf"})
    site["/slow"] = lambda request: time.sleep(1) or attachment("slow.txt", b"slow")
    buttons = """<button id=viewer>Viewer</button><button id=late>Late</button>
        <a href=/slow target=sink>Quiet</a><iframe name=sink hidden></iframe>"""
    view = drive(
        widget("downloads", buttons),
        lambda v: [v.do("download", "Viewer"), v.do("click", "Late"), v.do("click", "Quiet")],
    )
    files = {f["filename"]: api.get(f["url"]).content for f in view.run["downloaded_files"]}
    assert files == {"shown.pdf": pdf.getvalue(), "late.csv": b"a,b", "slow.txt": b"slow"}
    assert all(f'Downloaded "{name}"' in view.history for name in files)


def test_a_page_that_polls_is_worked_and_a_swapped_button_is_not_clicked(
    drive, site, widget, model
):
    site["/tick"] = lambda request: Response(str(time.time()))
    site["/rows"] = Response("<button hx-get=/other hx-target=#row>Refresh</button>")
    site["/other"] = Response("<button hx-post=/delete>Delete</button>")
    page = """<p hx-get=/tick hx-trigger="every 50ms"></p>
        <div hx-get=/rows hx-trigger=load>Skeleton</div>
        <div id=row><button hx-post=/save>Keep</button></div>"""
    view = drive(widget("htmx", page), lambda v: [v.do("click", "Refresh"), v.do("click", "Keep")])
    assert "Skeleton" not in model.views[0].page
    assert "the page changed" in view.history
    assert not [request for request in site.requests if request.method == "POST"]


def test_an_error_that_shows_only_briefly_keeps_the_run_from_completing(api, site, widget, model):
    site["/"] = widget("react-toastify")
    model.brain = lambda v: (
        done("Request sent") if "Request sent" in v.page else [v.do("click", "Save")]
    )
    run = runs.run(api, f"Pay the bill ({uuid.uuid4().hex})", site.url)
    assert run["status"] == "failed"
    assert "Card was declined" in run["failure_reason"]
    assert len(site.received("/save")) == 1


def test_no_kind_of_honeypot_is_offered(drive):
    hidden = [
        "style=margin-left:-9999px",
        "style=transform:translateY(-9999px)",
        "style=position:fixed;left:200vw",
        "style=opacity:0;position:absolute;z-index:-1 tabindex=-1",
        "style=width:0;height:0;border:0;padding:0 tabindex=-1",
    ]
    traps = "".join(f"<p><input aria-label=Trap {how}>" for how in hidden)
    page = drive(f"{traps}<p style=margin-top:3000px><input aria-label=Real tabindex=-1>").page
    assert ("Real" in page, "Trap" in page) == (True, False)
