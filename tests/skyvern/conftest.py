from tests.api.conftest import anonymous, receiver, seed  # noqa: F401
from tests.sessions.test_network import own_browser  # noqa: F401
