import pytest

from tests.support.stack import Stack

pytest_plugins = ["tests.support.fixtures"]


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One real stack for the whole run. A test that stops or breaks a stack starts its own."""
    with Stack(tmp_path_factory.mktemp("stack") / "home") as stack:
        yield stack


@pytest.fixture
def api(stack):
    """A client with a fresh organization's key."""
    with stack.client(stack.new_org()) as client:
        yield client
