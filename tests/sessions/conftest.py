import json
import uuid

import pytest
from websockets.sync.client import connect

from tests.support import one_org
from tests.support.model import done, stop
from tests.support.site import Response, redirect

api = one_org.api

PASSWORD = "Tr0ub4dor&3-horse"

_LOGIN = """<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
# Tells the site what the browser has stored, and stores it if the sign-in was just now.
_HOME = """<h1>Welcome USER</h1><p id=echo></p><a href=/logout>Sign out</a><script>
const opening = indexedDB.open("app", 1);
opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
opening.onsuccess = () => {
  const keys = opening.result.transaction("keys", "readwrite").objectStore("keys");
  if (location.search) keys.put({ at: new Date(5) }, "k"), (localStorage.last = "PASSWORD");
  keys.get("k").onsuccess = ({ target }) => {
    echo.textContent = `Last used: ${localStorage.last}`;
    fetch(`/seen?idb=${target.result?.at.getTime()}&local=${"last" in localStorage}`);
  };
};
</script>"""


@pytest.fixture
def portal(api, site, model):
    """A site with a sign-in, and a model that signs in when it is asked to."""

    def home(request):
        user = request.headers.get("cookie", "").partition("sid=")[2]
        return _HOME.replace("USER", user).replace("PASSWORD", PASSWORD) if user else _LOGIN

    def login(request):
        assert request.form["password"] == PASSWORD
        return redirect("/?new", **{"Set-Cookie": f"sid={request.form['user']}; HttpOnly"})

    def brain(view):
        if "Goodbye" in view.page:
            return done("Goodbye")
        if "Welcome" not in view.page:
            return [
                view.do("fill", "User", text="{{login.username}}"),
                view.do("fill", "Password", text="{{login.password}}"),
                view.do("click", "Sign in", repeatable=True),
            ]
        if "then leave" in view.history:
            return [view.do("click", "Sign out")]
        return stop("as told") if "then fail" in view.history else done("Welcome")

    site["/"], site["POST /login"], site["/seen"] = home, login, ""
    site["/logout"] = Response("Goodbye", headers={"Set-Cookie": "sid=; Max-Age=0"})
    model.brain = brain
    site.login = lambda user="ada": _credential(api, user)
    return site


def _credential(api, user):
    login = {"username": user, "password": PASSWORD}
    body = {"name": uuid.uuid4().hex, "credential_type": "password", "credential": login}
    return api.post("/v1/credentials", json=body).json()["credential_id"]


@pytest.fixture
def open_session(api):
    opened = []

    def open_session(**fields):
        response = api.post("/v1/browser_sessions", json=fields)
        assert response.is_success, response.text
        opened.append(response.json())
        return opened[-1]

    yield open_session
    for session in opened:
        api.post(f"/v1/browser_sessions/{session['browser_session_id']}/close")


class Live:
    def __init__(self, url, **headers):
        self._connecting = connect(
            url.replace("http", "ws", 1), additional_headers=headers, proxy=None
        )
        self.frames = []

    def __enter__(self):
        self.socket = self._connecting.__enter__()
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, **wanted):
        while True:
            message = self.socket.recv(30)
            if isinstance(message, bytes):
                self.frames.append(message)
            elif wanted.items() <= (found := json.loads(message)).items():
                return found

    def take_over(self):
        self.send("take_over")
        self.until(control="you")
