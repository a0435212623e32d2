"""Profiles: a browser's cookies and storage, from which later runs start."""

from sqlmodel import col, delete

from gofer_common.browser_state import State, States
from gofer_common.platform import Platform
from gofer_common.tables import BrowserProfile, now


def state_key(org_id: str, profile_id: str) -> str:
    return f"{org_id}/profiles/{profile_id}"


async def fill(platform: Platform, profile: BrowserProfile, state: State) -> None:
    """One object is replaced whole, so a reader gets the old state or the new one."""
    lasting = State(
        cookies=state.cookies,
        storage={place: stored | {"session": {}} for place, stored in state.storage.items()},
        databases=state.databases,
        hidden=state.hidden,
    )
    await States(platform, profile.org_id).write(state_key(profile.org_id, profile.id), lasting)
    profile.saved_at = profile.modified_at = now()


async def remove(platform: Platform, profile: BrowserProfile) -> None:
    async with platform.db.transaction() as session:  # waits for a run that is saving it
        await session.exec(delete(BrowserProfile).where(col(BrowserProfile.id) == profile.id))
        await platform.store.delete(state_key(profile.org_id, profile.id))
