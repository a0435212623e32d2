import uuid

import pytest

from tests.support import runs
from tests.support.model import stop


@pytest.fixture(scope="package")
def api(stack):
    """One organization, and so one Chromium, for all of these tests."""
    with stack.client(stack.new_org()) as client:
        yield client


@pytest.fixture
def drive(api, site, model):
    """Opens the site, gives one reply for each function, and returns the model's last view."""

    def drive(html, *turns, goal="Try the page", **fields):
        site["/"] = html

        def brain(view):
            turn = view.history.count("Your note: turn")
            return (
                {"note": "turn", "actions": turns[turn](view)} if turn < len(turns) else stop("end")
            )

        model.brain = brain
        result = runs.run(api, f"{goal} ({uuid.uuid4().hex})", site.url, **fields)
        assert result["failure_reason"].startswith("end"), result["failure_reason"]
        view = model.views[-1]
        view.run = result
        return view

    return drive
