import uuid
from functools import partial

import pytest

from tests.browser.conftest import drive  # noqa: F401
from tests.support import one_org, runs
from tests.support.model import done, stop
from tests.widgets import libraries
from tests.widgets.forms import then_save

api = one_org.api


@pytest.fixture
def widget(site):
    """`widget(name, html)` is a page that runs `pages/<name>.jsx`. Its form may post to /save."""
    site["POST /save"] = "Saved"
    return partial(libraries.page, site)


@pytest.fixture
def twice(api, site, model, widget):
    """Does the steps and saves, then replays that with no model. Returns what both runs posted."""

    def twice(html, *steps, read=lambda request: request.form):
        site["/"] = html
        site["POST /save"] = "Your entry is saved"
        model.brain = lambda view: (
            done("Your entry is saved") if "is saved" in view.page else _once(view, steps)
        )
        goal = f"Enter {steps} ({uuid.uuid4().hex})"
        runs.complete(api, goal, site.url)
        asked = len(model.views)
        runs.complete(api, goal, site.url)
        assert len(model.views) == asked, model.views[asked].text
        first, second = map(read, site.received("/save"))
        assert first == second
        return first

    return twice


def _once(view, steps):
    """A list among the steps is left for a second reply, once its elements show."""
    if "FAILED" in view.history:
        return stop(view.text)
    *first, last = steps
    if not isinstance(last, list):
        return then_save(*steps)(view)
    return then_save(*last)(view) if "So far" in view.history else then_save(*first)(view)[:-1]
