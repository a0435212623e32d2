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
