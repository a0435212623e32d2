"""Schedules. The api only writes their rows; the orchestrator sets Temporal from those."""

from fastapi import APIRouter

from gofer_api.schedules import routes
from gofer_api.wire import with_older_path

router = APIRouter(tags=["schedules"])
router.include_router(routes.of_organization)
with_older_path(router, routes.of_agent)
