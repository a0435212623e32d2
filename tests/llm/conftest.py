import json

import pytest
from sqlmodel import select

from gofer_common import config
from gofer_common.contracts.llm import Part, Prompt
from gofer_common.tables import ModelCall
from gofer_llm.gateway import Gateway
from gofer_llm.loader import Loader
from gofer_llm.routes import DEFAULT_MODELS
from tests.llm.provider import Provider
from tests.support.scratch import add_run, platform, scratch_settings  # noqa: F401


class Rig:
    """A gateway in this process, whose model is the loopback `provider`."""

    def __init__(self, platform, loader, provider, run):  # noqa: F811
        self.platform, self.provider, self.run = platform, provider, run
        self.gateway = Gateway(platform, loader)

    async def configure(self, **values):
        texts = {n: json.dumps(v) if isinstance(v, dict) else v for n, v in values.items()}
        await config.update(self.platform, "saved", texts)

    async def ask(self, *parts, run=None, **options):
        run = run or self.run
        parts = parts or [Part(role="user", text="Reply in JSON.")]
        prompt = Prompt(org_id=run.org_id, run_id=run.id, purpose="step", parts=parts, **options)
        return await self.gateway.complete(prompt)

    async def rows(self):
        query = select(ModelCall).where(ModelCall.run_id == self.run.id).order_by(ModelCall.id)
        return await self.platform.db.all(query)


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def spare():
    with Provider() as provider:
        yield provider


@pytest.fixture
async def rig(platform, provider):  # noqa: F811
    loader = Loader()
    rig = Rig(platform, loader, provider, await add_run(platform))
    await rig.configure(GOFER_MODEL="local-model", GOFER_MODEL_BASE_URL=provider.url)
    yield rig
    await loader.close()


@pytest.fixture(params=["openai", "anthropic"])
async def model(request, rig):
    """Runs a test in each wire format."""
    await rig.configure(GOFER_MODEL=DEFAULT_MODELS[request.param])
    return DEFAULT_MODELS[request.param]
