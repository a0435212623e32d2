import pytest

from tests.support.desk import Desk


@pytest.fixture(scope="package")
def api(stack):
    """One organization, and so one Chromium."""
    with stack.client(stack.new_org()) as client:
        yield client


@pytest.fixture
def desk(site):
    return Desk(site)
