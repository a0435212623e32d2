"""A site that takes orders and counts them, with a brain and blocks that place them."""

import json
import re

from tests.support.agents import block
from tests.support.model import done, stop
from tests.support.site import Response, redirect
from tests.support.stack import wait_for

JSON = {"Content-Type": "application/json"}


class Desk:
    """Orders need the cookie that `/enter` sets. `/note` takes any JSON, and refuses `broken`."""

    def __init__(self, site):
        self.site = site
        self.broken = set()
        self.on_order = lambda item: None
        site["/enter"] = redirect("/", **{"Set-Cookie": "pass=ok"})
        site["/"] = self._form
        site["POST /order"] = self._order
        site["/placed"] = lambda request: f"Order for {request.query['item']} was placed"
        site["POST /note"] = self._note
        site["/check"] = lambda request: self._answer(request.query["item"])

    @property
    def orders(self):
        return [form["item"] for form in self.site.posted("/order")]

    @property
    def notes(self):
        return [json.loads(request.body)["text"] for request in self.site.received("/note")]

    def note(self, label, text, **fields):
        url = f"{self.site.url}/note"
        return block("http_request", label, method="POST", url=url, body={"text": text}, **fields)

    def check(self, label, item, **fields):
        """A block that sends nothing, and fails while `item` is broken."""
        return block("http_request", label, url=f"{self.site.url}/check?item={item}", **fields)

    def enter(self):
        return block("goto_url", "enter", url=f"{self.site.url}/enter")

    def order(self, item="{{ current_value }}", **fields):
        goal = f"Order the item <{item}>"
        return block("navigation", "order", url=self.site.url, navigation_goal=goal, **fields)

    def brain(self, view):
        item = re.search(r"item <(.*?)>", view.text)[1]
        if "A person confirmed" in view.history:
            return done("A person confirmed that this reached the site")
        if f"Order for {item} was placed" in view.text:
            return done(f"Order for {item} was placed")
        if "browser's error page" in view.page:
            return stop(view.page)
        return [view.do("fill", "Item", text=item), view.do("click", "Order")]

    def tracing_brain(self, view):
        """It says which input the item came from, so that its routine serves other items."""
        source = {"from": "current_value" if "current_value" in view.text else "item"}
        return [each | source if each["do"] == "fill" else each for each in self.brain(view)]

    def _form(self, request):
        if "pass=ok" not in request.headers.get("cookie", ""):
            return "Please sign in"
        return "<form method=post action=/order><input aria-label=Item name=item><button>Order"

    def _order(self, request):
        self.on_order(request.form["item"])
        return redirect(f"/placed?item={request.form['item']}")

    def _note(self, request):
        return self._answer(json.loads(request.body)["text"])

    def _answer(self, item):
        return Response(json.dumps({"item": item}), 500 if str(item) in self.broken else 200, JSON)


def open_pause(api, run_id):
    return open_pauses(api, run_id)[0]


def open_pauses(api, run_id):
    def asked():
        run = api.get(f"/v1/runs/{run_id}").json()
        assert not run["finished_at"], run["failure_reason"]
        return run["status"] == "paused" and run["pauses"]

    return wait_for(asked, "a pause")


def answer(api, run_id, pause, word, **fields):
    path = f"/v1/runs/{run_id}/pauses/{pause['pause_id']}"
    response = api.post(path, json={"answer": word, **fields})
    assert response.is_success, response.text
