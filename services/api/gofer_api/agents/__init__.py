"""Saved agents: their versions, folders and runs."""

from fastapi import APIRouter

from gofer_api.agents import folders, reading, resetting, runs, saving
from gofer_api.wire import with_older_path

router = APIRouter(tags=["agents"])
for _routes in (runs.starting_router, folders.router):
    router.include_router(_routes)
# Fixed paths such as /runs come before /{agent_id}.
for _routes in (runs.router, saving.router, reading.router, resetting.router):
    with_older_path(router, _routes)
