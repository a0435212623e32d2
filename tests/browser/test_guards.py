import base64
import json
import uuid
from urllib.parse import quote

import pytest

from tests.support import runs
from tests.support.site import redirect

PASSWORD = "c0rrect h&orse/<battery>"
LOGIN = """<form method=post action=/in><input aria-label=User name=user>
    <input aria-label=Password name=password type=password><button>Sign in</button></form>"""


def sign_in(v):
    return [
        v.do("fill", "User", text="{{login.username}}"),
        v.do("fill", "Password", text="{{login.password}}"),
        v.do("click", "Sign in"),
    ]


@pytest.fixture
def credential(api):
    body = {"username": "ada", "password": PASSWORD}
    request = {"name": uuid.uuid4().hex, "credential_type": "password", "credential": body}
    return api.post("/v1/credentials", json=request).json()["credential_id"]


@pytest.fixture
def denied(stack, site, new_site):
    """A server that the policy doesn't list, while it lists `site`."""
    stack.configure(GOFER_ALLOW_HOSTS=f"127.0.0.1:{site.port}")
    yield new_site()
    stack.configure(GOFER_ALLOW_HOSTS="127.0.0.1")


def test_a_password_reaches_the_site_and_nothing_else(drive, site, model, api, credential, stack):
    encoded = base64.b64encode(PASSWORD.encode()).decode()
    site["POST /in"] = redirect(f"/home?p={quote(PASSWORD)}")
    site["/home"] = f"<xmp>Your password is {PASSWORD}, or {encoded}</xmp>"
    view = drive(LOGIN, sign_in, credential_ids=[credential])
    assert site.posted("/in") == [{"user": "ada", "password": PASSWORD}]
    assert "Your password is {{login.password}}" in view.page
    told = [text for each in model.views for text in each.texts]
    told += [json.dumps(runs.actions(api, view.run["run_id"])), stack.output.read_text()]
    assert not [text for text in told if "c0rrect" in text or encoded[:12] in text]


def test_a_password_is_not_typed_into_another_origin(drive, new_site, credential):
    other = new_site()
    other["/"] = LOGIN
    view = drive(f"<iframe src={other.url}></iframe>", sign_in, credential_ids=[credential])
    assert not other.posted("/in")
    assert other.url in view.run["failure_reason"]
    assert 'password "Password" = ' not in view.page


def test_the_model_is_told_of_a_denied_address(drive, site, denied):
    site["/hop"] = redirect(denied.url)
    forms = (f"http://user@127.0.0.1:{denied.port}/", f"http://[::ffff:127.0.0.1]:{denied.port}/")
    view = drive(
        "<a href=/hop>Hop</a>",
        lambda v: [v.do("click", "Hop")],
        *[lambda v, url=url: [v.do("goto", url=url)] for url in forms],
        lambda v: [v.do("goto", url=f"file://{__file__}")],
        goal=f"Try {' and '.join(forms)}",
    )
    assert not denied.requests
    assert view.history.count("is a private address") == 3
    assert "must be an http:// or https:// address" in view.history


def test_an_error_page_says_what_did_not_load(drive, denied):
    view = drive(f'<a href="{denied.url}">Go</a>', lambda v: [v.do("click", "Go")])
    assert f"error page. 127.0.0.1:{denied.port} is a private address" in view.page


def test_a_refused_start_page_says_how_to_allow_it(api, model, denied):
    result = runs.run(api, "Look", denied.url)
    assert (result["status"], result["failure_category"]) == ("failed", "refused")
    assert f"config allow 127.0.0.1:{denied.port}" in result["failure_reason"]
    assert not denied.requests
    assert not model.views


def test_the_stacks_own_ports_are_closed_even_when_loopback_is_allowed(api, model, stack):
    assert "Gofer's own servers" in runs.run(api, "Look", stack.base_url)["failure_reason"]


BOX = "position:absolute;left:0;top:0;width:200px;height:60px;margin:0"
TELL = "<script>onmousedown = onkeydown = () => fetch('/touched')</script>"
ROBOT = f"<label style='{BOX}'><input type=checkbox autofocus>I'm not a robot</label>{TELL}"
TILES = f"<button style='{BOX}'>Tile</button>{TELL}"
CAPTCHAS = {
    "checkbox": ROBOT,
    "in a frame of a frame": f"<iframe src=/outer style='{BOX}'></iframe>",
    "a vendor's frame": f"<iframe src=OTHER/captcha/v1?k=1 style='{BOX}'></iframe>",
    "a puzzle": f"<div class=slide-captcha><canvas style='{BOX}'></canvas></div>{TELL}",
}


@pytest.mark.parametrize("kind", CAPTCHAS)
def test_a_captcha_gets_no_input_by_coordinates_or_keys(drive, site, new_site, kind):
    other = new_site()
    site["/outer"], site["/robot"] = f"<iframe src=/robot style='{BOX}'></iframe>", ROBOT
    other["/captcha/v1"] = TILES
    tries = [
        lambda v: [v.do("click_at", x=90, y=30)],
        lambda v: [v.do("drag", path=[[90, 30], [150, 30]])],
    ]
    if kind == "checkbox":
        tries.append(lambda v: [v.do("press", keys="Space")])
    if kind == "a vendor's frame":
        tries.append(lambda v: [v.do("click", "Tile")])
    view = drive(CAPTCHAS[kind].replace("OTHER", other.url), *tries)
    assert view.history.count("doesn't solve CAPTCHAs") == len(tries)
    assert not site.received("/touched", "GET") + other.received("/touched", "GET")


def test_a_form_that_mentions_its_captcha_can_still_be_sent(drive, site):
    site["POST /"] = "Sent"
    drive(
        """<div class=has-recaptcha><form method=post class=captcha-form><input name=q aria-label=Q>
        <button class=g-recaptcha>Send</button></form></div>""",
        lambda v: [v.do("fill", "Q", text="page"), v.do("click", "Send")],
    )
    assert site.posted("/") == [{"q": "page"}]
