import pytest

from tests.api.conftest import anonymous, seed  # noqa: F401


@pytest.fixture
def gofer(stack, api, tmp_path):
    """Runs a command in an empty folder, as the organization of `api`."""

    def run(*args, input=""):
        env = {"GOFER_API_KEY": api.headers["x-api-key"]}
        return stack.gofer(*args, env=env, input=input, cwd=tmp_path)

    return run
