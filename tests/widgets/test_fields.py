import re
import time

import pytest

from tests.support.two_factor import add_login, new_seed, totp
from tests.widgets.forms import form, slow, then_save


def fills(**texts):
    return [("fill", name, {"text": text}) for name, text in texts.items()]


@pytest.mark.parametrize("library", ["vue", slow("react-hook-form")])
def test_a_value_that_is_undone_on_leaving_is_never_sent(drive, site, widget, library):
    view = drive(
        widget(library),
        then_save(*fills(Name="Ada", Seats="12")),
        then_save(*fills(Seats="4")),
    )
    assert 'changed "Seats" to "1"' in view.history
    assert site.posted("/save") == [{"name": "Ada", "seats": "4"}]


def test_masks_lose_and_double_nothing(twice, widget):
    steps = fills(Phone="2025550143", Price="1234.5", Card="4242424242424242", Fax="202-555-0199")
    steps += [*fills(Mobile="+442079460123"), ("date", "Due", {"date": "2031-04-03"})]
    assert twice(widget("masks"), *steps) == {
        "phone": "+1 (202) 555-0143",
        "price": "1,234.50",
        "card": "4242 4242 4242 4242",
        "fax": "+1 (202) 555-0199",
        "due": "03/04/2031",
        "mobile": "+442079460123",
    }


@pytest.mark.slow
@pytest.mark.parametrize("texts", [{"Card": "42424242424242421"}, {"Due": "2012-04-03"}])
def test_text_that_a_mask_garbles_is_never_sent(drive, site, widget, texts):
    assert "didn't keep" in drive(widget("masks"), then_save(*fills(**texts))).history
    assert not site.posted("/save")


def test_a_code_goes_into_its_boxes_in_one_action(twice, widget):
    steps = fills(**{"Please enter OTP character 1": "120034", "Code": "567008"})
    assert twice(widget("codes"), *steps) == {"boxes": "120034", "slots": "567008"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "field"), [("Please enter OTP character 1", "boxes"), ("Code", "slots")]
)
def test_an_authenticators_code_goes_into_its_boxes(drive, api, site, widget, name, field):
    seed = new_seed()
    login = add_login(api, totp=seed)
    steps = fills(**{name: "{{login.totp}}"})
    view = drive(widget("codes"), then_save(*steps), credential_ids=[login])
    step = int(time.time() // 30)
    assert "FAILED" not in view.history
    assert site.posted("/save")[0][field] in (totp(seed, step), totp(seed, step - 1))


def test_styled_controls(twice, widget):
    checks = [("check", name, {}) for name in ("Gift", "Gift", "Fast", "Urgent", "Urgent")]
    posted = twice(
        widget("bootstrap"),
        *checks,
        ("check", "News", {"on": False}),
        ("click", "Gold plan", {}),
        ("click", "trash", {}),
        ("select", "Size", {"option": "Large"}),
    )
    assert posted == {"gift": "on", "speed": "fast", "log": "bold;card;bin;Large;"}


@pytest.mark.parametrize(
    ("library", "name"),
    [("quill", "Message"), slow("tinymce", "Rich Text Area. Press ALT-0 for help.")],
)
def test_rich_text_is_replaced(twice, widget, library, name):
    body = twice(widget(library), *fills(**{name: "Dear Zoë,\n1 < 2"}))["body"]
    assert re.findall(r"<p>(.*?)</p>", body) == ["Dear Zoë,", "1 &lt; 2"]


def test_the_text_of_a_code_editor_is_replaced(twice, widget):
    code = "select count(*)\n  from shelf where name in ('Zoë')"
    posted = twice(widget("code-editors"), *fills(Query=code, Script=code, Notes=code))
    assert {name: text.replace("\r", "") for name, text in posted.items()} == dict.fromkeys(
        ("five", "ace", "six"), code
    )


def test_web_components(twice, widget):
    posted = twice(
        widget("shoelace"),
        *fills(Name="Ada", Note="Hi", Volume="30"),
        ("select", "City", {"option": "York"}),
        ("select", "Stops", {"option": ["Oslo"]}),
        *(("check", name, {}) for name in ("Gift", "Gift", "News", "Fast")),
    )
    assert posted == (
        {"name": "Ada", "note": "Hi", "volume": "30", "city": "york", "stops": "oslo"}
        | {"gift": "on", "news": "on", "speed": "fast"}
    )


@pytest.mark.slow
def test_nested_closed_shadow_roots(drive, site, widget):
    drive(widget("lit"), then_save(*fills(Name="Ada", Town="York")))
    assert site.posted("/save") == [{"name": "Ada", "town": "York"}]


def test_sliders_take_a_value(twice, widget):
    posted = twice(widget("nouislider"), *fills(Lowest="2345", Highest="7005", Weight="37"))
    assert posted == {"price": "2345.00,7005.00", "weight": "37.00"}


@pytest.mark.slow
@pytest.mark.parametrize(("value", "told"), [("102", "doesn't stop at 102"), ("-5", "goes from 0")])
def test_a_value_that_a_slider_lacks_is_an_error(drive, site, widget, value, told):
    assert told in drive(widget("nouislider"), then_save(*fills(Lowest=value))).history
    assert not site.posted("/save")


DROP_ONLY = """<div ondragover="return false" style="padding:40px" ondrop="event.preventDefault();
  fetch('/upload', {method: 'POST', body: event.dataTransfer.files[0]})">Drop it here</div>"""


@pytest.mark.parametrize(
    ("library", "name", "takes_s"),
    [
        slow("dropzone", "Drop files here to upload", 6),
        ("filepond", "Drag & Drop your files or Browse", 0.5),
        slow(None, "Drop it here", 0.5),
    ],
)
def test_an_upload_ends_before_the_form_is_sent(drive, api, site, widget, library, name, takes_s):
    stored = []
    site["POST /upload"] = lambda request: time.sleep(takes_s) or stored.append(request.body) or "7"
    site["POST /save"] = lambda request: f"Saved with {len(stored)} file"
    uri = api.post("/v1/upload_file", files={"file": ("cv.txt", b"my life")}).json()["s3_uri"]
    html = widget(library) if library else form(DROP_ONLY)
    view = drive(html, then_save(("upload", name, {"files": ["cv.txt"]})), files=[uri])
    assert "Saved with 1 file" in view.page, view.history
    assert b"my life" in stored[0]
