"""Deleting a run for good."""

from fastapi import APIRouter, Depends

from gofer_api.auth import require_admin
from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_common import erasing
from gofer_common.errors import ConflictError
from gofer_common.tables import now

router = APIRouter(prefix="/runs", tags=["runs"])


@router.delete("/{run_id}", status_code=204, dependencies=[Depends(require_admin)])
async def delete_run(run: OwnRun, platform: AppPlatform) -> None:
    """With its files, its reruns and the runs that it triggered. All must have ended."""
    if earlier := run.parent_run_id or run.rerun_of:
        raise ConflictError(
            f"Run {run.id} records what run {earlier} must not send again. Delete that one, and "
            "this one goes with it."
        )
    await erasing.erase_run(platform, run.org_id, run.id, now())
