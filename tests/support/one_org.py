import pytest


@pytest.fixture(scope="package")
def api(stack):
    """For a conftest to take: one organization, and so one Chromium, for all of its tests."""
    with stack.client(stack.new_org()) as client:
        yield client
