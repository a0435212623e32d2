"""Browser sessions and profiles, live views and CDP."""

from fastapi import APIRouter

from gofer_api.browsers import profiles, sessions, sockets, teaching

router = APIRouter(tags=["browsers"])
for _routes in (sessions.router, profiles.router, sockets.router, teaching.router):
    router.include_router(_routes)
