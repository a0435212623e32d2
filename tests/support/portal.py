"""A site with accounts, whose sign-in can expire, and a brain that knows it."""

import re
import uuid

from tests.support.agents import block
from tests.support.model import done, stop
from tests.support.site import attachment, redirect

_FORM = """<h1>Sign in</h1>{}<form method=post action=/login>
    <input type=hidden name=next value="{}">
    <label>User <input name=user></label><label>Password <input type=password name=password></label>
    <button>Sign in</button></form>"""


class Portal:
    def __init__(self, site, **passwords):
        self.site = site
        self.passwords = passwords
        self.sessions = {}
        self.refusal = "<p class=error>Wrong password.</p>"
        site["/"] = site["/home"] = self.guarded(self._home)
        site["/login"] = lambda request: _FORM.format("", request.query.get("next", "/home"))
        site["POST /login"] = self._sign_in
        site["/bills"] = self.guarded(
            lambda user: "<h1>Bills</h1><a href=/bill.pdf>Newest bill</a>"
        )
        site["/bill.pdf"] = self.guarded(lambda user: attachment("bill.pdf", f"%PDF {user}"))

    @property
    def tries(self):
        return [(form["user"], form["password"]) for form in self.site.posted("/login")]

    def guarded(self, page):
        def answer(request):
            token = re.search(rf"s{self.site.port}=(\w+)", request.headers.get("cookie", ""))
            user = token and self.sessions.get(token[1])
            return page(user) if user else redirect(f"/login?next={request.path}")

        return answer

    def credential(self, api, user, password=None, **fields):
        login = {"username": user, "password": password or self.passwords[user]}
        body = {"name": user, "credential_type": "password", "credential": login, **fields}
        return api.post("/v1/credentials", json=body).json()["credential_id"]

    def login(self, **fields):
        return block("login", "enter", url=self.site.url, parameter_keys=["login"], **fields)

    def brain(self, view):
        if '"Password"' in view.page:
            if "login.password" not in view.history:
                return stop("I have no credential.")
            return [
                view.do("fill", "User", text="{{login.username}}"),
                view.do("fill", "Password", text="{{login.password}}"),
                view.do("click", "Sign in"),
            ]
        if "Only sign in" in view.history:
            return done("Sign out")
        if "Newest bill" in view.page:
            return [view.do("download", "Newest bill")]
        return [view.do("click", "Bills")]

    def _home(self, user):
        return f"<p>Hello, {user}. <a href=/out>Sign out</a><p><a href=/bills>Bills</a>"

    def _sign_in(self, request):
        form = request.form
        if self.passwords.get(form["user"]) != form["password"]:
            return _FORM.format(self.refusal, form["next"])
        token = uuid.uuid4().hex
        self.sessions[token] = form["user"]
        return redirect(form["next"], **{"Set-Cookie": f"s{self.site.port}={token}"})
