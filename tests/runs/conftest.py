import pytest

from tests.support import one_org
from tests.support.model import done

api = one_org.api

FIELDS = [f"Field {letter}" for letter in "ABCDEFGHIJKL"]


class Form:
    """A form of twelve fields, and a brain that fills it."""

    values = {name: f"value of {name}" for name in FIELDS}
    goal = f"Fill in the form with {', '.join(values.values())}"

    def __init__(self, site):
        self.site = site
        self.show()
        site["POST /send"] = lambda _: f"Received as case {7000 + len(self.posts)}"

    def show(self, extra=""):
        inputs = "".join(f'<p><label>{n} <input name="{n}"></label>' for n in FIELDS)
        self.site["/"] = f"<h1>Apply</h1><form method=post action=/send>{inputs}{extra}<button>Send"

    @property
    def posts(self):
        return self.site.posted("/send")

    def fill(self, view):
        fills = [view.do("fill", name, text=text) for name, text in self.values.items()]
        return [*fills, view.do("click", "Send")]

    def brain(self, view):
        receipt = next((line for line in view.page.splitlines() if "Received" in line), None)
        return done(receipt) if receipt else self.fill(view)


@pytest.fixture
def form(site, model):
    form = Form(site)
    model.brain = form.brain
    return form
