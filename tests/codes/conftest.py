import pytest

from tests.support.scratch import platform, scratch_settings  # noqa: F401


@pytest.fixture(scope="package")
def api(stack):
    """One organization, and so one Chromium. Accounts stay apart by their names."""
    with stack.client(stack.new_org()) as client:
        yield client
