"""The run of a single block that belongs to no saved agent."""

from typing import Any

from gofer_common.agent_runs import RUN_TYPE
from gofer_common.contracts.agent import RunSpec
from gofer_common.ids import new_id
from gofer_common.tables import Run


def new_run(org_id: str, spec: RunSpec, request: dict[str, Any], **fields: Any) -> Run:
    [block] = spec.agent.workflow_definition.blocks
    return Run(
        id=new_id("wr"),
        org_id=org_id,
        run_type=RUN_TYPE,
        title=spec.agent.title,
        # Clients read the request of an agent's run only if it names an agent.
        request={"workflow_id": block["label"], **request},
        spec=spec.model_dump(mode="json"),
        **fields,
    )
