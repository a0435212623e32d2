import pytest

from gofer import Gofer
from tests.api.conftest import anonymous, receiver, seed  # noqa: F401


@pytest.fixture
def client(stack, api):
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        yield client
