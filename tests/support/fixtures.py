import pytest

from tests.support.model import ScriptedModel
from tests.support.site import Site


@pytest.fixture
def new_site():
    sites = []
    yield lambda: sites.append(Site()) or sites[-1]
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def model_server():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def model(stack, model_server):
    """The shared stack's default model, for one test."""
    model_server.reset()
    stack.configure(GOFER_MODEL="scripted", GOFER_MODEL_BASE_URL=model_server.url)
    yield model_server
    stack.configure(GOFER_MODEL=None, GOFER_MODEL_BASE_URL=None)
