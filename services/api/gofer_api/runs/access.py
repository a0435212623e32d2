"""The run that a route's path names."""

from typing import Annotated

from fastapi import Depends

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_common.tables import Run


async def _own_run(run_id: str, caller: Caller, platform: AppPlatform) -> Run:
    return await platform.db.get(Run, caller.org_id, run_id, "run")


OwnRun = Annotated[Run, Depends(_own_run)]
