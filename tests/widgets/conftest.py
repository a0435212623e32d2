from functools import partial

import pytest

from tests.browser.conftest import drive  # noqa: F401
from tests.widgets import libraries


@pytest.fixture(scope="package")
def api(stack):
    """One organization, and so one Chromium, for all of these tests."""
    with stack.client(stack.new_org()) as client:
        yield client


@pytest.fixture
def widget(site):
    """`widget(name, html)` is a page that runs `pages/<name>.jsx`. Its form may post to /save."""
    site["POST /save"] = "Saved"
    return partial(libraries.page, site)
