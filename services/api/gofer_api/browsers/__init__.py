"""Browser sessions and profiles, live views and CDP."""

from fastapi import APIRouter

from gofer_api.browsers import driving, profiles, sessions, sockets, teaching

router = APIRouter(tags=["browsers"])
for _routes in (sessions.router, profiles.router, sockets.router, teaching.router, driving.router):
    router.include_router(_routes)
