import uuid

import pytest

from tests.support import one_org, runs
from tests.support.model import stop

api = one_org.api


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
