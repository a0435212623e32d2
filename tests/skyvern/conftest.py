from tests.api.conftest import anonymous, receiver, seed  # noqa: F401
