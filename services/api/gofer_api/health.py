"""Whether this api can serve."""

from fastapi import APIRouter

from gofer_api.context import AppPlatform

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def health(platform: AppPlatform) -> dict[str, str]:
    """200 when the database and the bus answer; otherwise 503, naming the one that doesn't."""
    await platform.check()
    return {"status": "ok"}
