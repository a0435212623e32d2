"""Running some blocks of a draft, as an editor does."""

from fastapi import APIRouter
from pydantic import Field, JsonValue

from gofer_api.agents.saving import AgentFile, sealed_draft
from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.context import AppContext
from gofer_api.runs import idempotency, starting
from gofer_api.runs.request import RunRequest, Short
from gofer_api.wire import Body, bad_inputs_as_400
from gofer_common import agent_runs
from gofer_common.contracts.agent import Trial
from gofer_common.run_view import RunView

router = APIRouter(tags=["runs"])


class TrialRequest(Body, Trial):
    agent: AgentFile
    parameters: dict[str, JsonValue] = Field({}, description="The inputs, by key.")
    browser_session_id: Short | None = None


@router.post("/run/blocks", dependencies=idempotency.ONCE)
async def run_blocks(
    body: TrialRequest, caller: Caller, context: AppContext, parent: starting.Traceparent = ""
) -> RunView:
    """Run a draft from `first` to `last`, for real, without its retries and its finally block."""
    platform = context.platform
    checked = await sealed_draft(platform, caller.org_id, body.agent)
    trial = Trial(first=body.first, last=body.last, outputs_of=body.outputs_of)
    with bad_inputs_as_400():
        run = await agent_runs.prepare_trial(
            platform, caller.org_id, checked, body.parameters, trial
        )
    await choosing.choose(platform, run, RunRequest(browser_session_id=body.browser_session_id))
    with starting.accepting(context, "api.run_blocks", run, caller, parent):
        return await starting.queue(context, run)
