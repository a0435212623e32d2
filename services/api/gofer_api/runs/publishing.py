"""`publish_workflow`: a task, saved as an agent that does the same."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.exc import IntegrityError

from gofer_api.agents import saving
from gofer_api.escaping import as_text
from gofer_api.runs.task_request import TaskRequest
from gofer_common.contracts.agent import Agent, InputParameter
from gofer_common.errors import GoferError
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, ApiKey, Run


@asynccontextmanager
async def if_asked(
    platform: Platform, caller: ApiKey, run: Run, body: TaskRequest
) -> AsyncIterator[None]:
    """Around accepting the run. A refused request is sent again, so it must leave no agent."""
    agent_id = await _publish(platform, caller, run, body) if body.publish_workflow else None
    try:
        yield
    except (GoferError, IntegrityError):
        if agent_id:
            row = await platform.db.get(AgentRow, run.org_id, agent_id, "agent")
            await saving.delete_agent(row, platform)
        raise


async def _publish(platform: Platform, caller: ApiKey, run: Run, body: TaskRequest) -> str:
    """The agent's id is echoed in the run's request. The run itself stays a task."""
    agent = Agent.model_validate(run.spec["agent"])  # with its secrets sealed
    definition = agent.workflow_definition
    files = [
        InputParameter(key=f"file{number}", workflow_parameter_type="file_url", default_value=uri)
        for number, uri in enumerate(body.files, 1)
    ]
    definition.parameters += files
    definition.blocks = as_text(
        definition.blocks
    )  # a task's text is no template, and an agent's is
    definition.blocks[0]["parameter_keys"] = [each.key for each in definition.parameters]
    file = saving.AgentFile(json_definition=agent.model_dump(mode="json"))
    saved = await saving.create_agent(file, caller, platform)
    run.request = run.request | {"published_agent_id": saved.agent_id}
    return saved.agent_id
