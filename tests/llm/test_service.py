"""The stack's own gateway, over the bus."""

import json

import pytest

from gofer_common import config
from gofer_common.contracts import llm
from gofer_common.errors import ModelError, NotFoundError
from gofer_common.platform import connect


async def test_a_route_saved_while_the_stack_runs_is_served(stack, provider):
    async with connect(stack.settings, "test") as shared:
        saved = (await config.current(shared.db)).get("GOFER_MODEL_ROUTES")
        routes = json.loads(saved.value) if saved else {}
        routes["over-the-bus"] = [{"model": "local-model", "base_url": provider.url}]
        stack.configure(GOFER_MODEL_ROUTES=json.dumps(routes))

        route = await shared.bus.call(llm.ROUTE, llm.RouteQuery(org_id="o_1", route="over-the-bus"))
        assert route.models == ["local-model"]
        with pytest.raises(ModelError, match="over-the-bus"):
            await shared.bus.call(llm.ROUTE, llm.RouteQuery(org_id="o_1", route="another"))
        prompt = llm.Prompt(org_id="o_1", run_id="tsk_1", purpose="step", parts=[])
        with pytest.raises(NotFoundError, match="no run tsk_1"):
            await shared.bus.call(llm.COMPLETE, prompt)
