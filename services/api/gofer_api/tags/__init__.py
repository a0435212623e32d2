"""Tags on agents and runs, and the keys and values that an organization uses."""

from fastapi import APIRouter

from gofer_api.tags import catalog, tagging
from gofer_api.wire import with_older_path

router = APIRouter(tags=["tags"])
router.include_router(catalog.router)
router.include_router(tagging.router)
with_older_path(router, tagging.of_agent)
