"""Stored routines: the versions of each task's routine, of which at most one is active."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common.contracts.actions import Goto
from gofer_common.contracts.llm import Spending
from gofer_common.contracts.routine import Routine, RoutineTask
from gofer_common.db import Database, lock, owned
from gofer_common.errors import ConflictError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.placeholders import MASKED, PLACEHOLDER
from gofer_common.places import origin
from gofer_common.tables import RoutineVersion


async def active(
    db: Database, org_id: str, task: RoutineTask, inputs: Mapping[str, str]
) -> RoutineVersion | None:
    """The routine for these inputs that fixes the fewest of them."""
    candidates = owned(RoutineVersion, org_id).where(RoutineVersion.status == "active")
    general = await db.first(candidates.where(RoutineVersion.key == task.key))
    if general or not inputs:
        return general
    kinds = select(RoutineVersion.fixed).where(
        RoutineVersion.org_id == org_id, RoutineVersion.family == task.key
    )
    keys = [
        task.model_copy(update={"fixed": {name: inputs.get(name) for name in names.split()}}).key
        for names in await db.all(kinds.distinct())
    ]
    found = await db.all(candidates.where(col(RoutineVersion.key).in_(keys)))
    return min(found, key=lambda row: len(row.fixed.split()), default=None)


async def save(
    db: Database,
    org_id: str,
    routine: Routine,
    source_run_id: str | None,
    spent: Spending | None = None,
) -> RoutineVersion:
    """Make `routine` the active version, unless a run learned it and it needs approval."""
    key, body = routine.task.key, routine.model_dump(mode="json")
    async with _locked_versions(db, org_id, key) as (session, versions):
        current = next((v for v in versions if v.status == "active"), None)
        saved = next((v for v in versions if v.body == body), None) or RoutineVersion(
            id=new_id("rt"),
            org_id=org_id,
            key=key,
            family=routine.task.family if routine.task.fixed else None,
            fixed=" ".join(sorted(routine.task.fixed)),
            spent=spent.model_dump() if spent else None,
            version=max((v.version for v in versions), default=0) + 1,
            status="active",
            body=body,
            source_run_id=source_run_id,
        )
        session.add(saved)
        if (
            source_run_id
            and current
            and saved is not current
            and (reason := _reason_to_hold(current, routine))
        ):
            saved.status, saved.held_because = "held", reason
        elif saved is not current:
            _activate(saved, versions)
    return saved


async def approve(db: Database, held: RoutineVersion) -> RoutineVersion:
    async with _locked(db, held) as (approved, versions):
        if approved.status == "superseded":
            raise ConflictError(f"Routine {held.id} is superseded, not held for approval.")
        _activate(approved, versions)
    return approved


async def pin(db: Database, row: RoutineVersion, pinned: bool) -> RoutineVersion:
    """Pinning makes it the active version too."""
    async with _locked(db, row) as (chosen, versions):
        if pinned:
            _activate(chosen, versions)
        chosen.pinned = pinned
    return chosen


async def roll_back(db: Database, row: RoutineVersion) -> RoutineVersion:
    """To this version or, if it is the active one, to the last that was active before it."""
    async with _locked(db, row) as (chosen, versions):
        if chosen.status == "held":
            raise ConflictError(
                f"Routine {row.id} is held, and was never active. Approve it instead."
            )
        if chosen.status == "active":
            earlier = [
                v for v in versions if v.status == "superseded" and v.version < chosen.version
            ]
            if not earlier:
                raise ConflictError(f"Routine {row.id} has no earlier version.")
            chosen = max(earlier, key=lambda v: v.version)
        _activate(chosen, versions)
    return chosen


def _reason_to_hold(current: RoutineVersion, learned: Routine) -> str | None:
    if current.pinned:
        return f"Version {current.version} is pinned."
    return widening(Routine(**current.body), learned)


def widening(trusted: Routine, learned: Routine) -> str | None:
    """What `learned` may do that `trusted` may not, as a sentence."""
    additions = [
        f"{does} {', '.join(sorted(added))}"
        for does, places in (
            ("goes to", _origins),
            ("types a secret on", _secret_pages),
            ("commits on", _commit_pages),
        )
        if (added := places(learned) - places(trusted))
    ]
    return f"Unlike the active version, it {'; it '.join(additions)}." if additions else None


def _origins(routine: Routine) -> set[str]:
    places = [routine.task.url or "", routine.finish.page if routine.finish else ""]
    places += [step.page for step in routine.recorded_steps]
    places += [step.action.url for step in routine.recorded_steps if isinstance(step.action, Goto)]
    return set(map(origin, places)) - {""}


def _secret_pages(routine: Routine) -> set[str]:
    return {
        step.page
        for step in routine.recorded_steps
        for _, field in PLACEHOLDER.findall(step.action.model_dump_json())
        if field in MASKED
    }


def _commit_pages(routine: Routine) -> set[str]:
    return {step.page for step in routine.recorded_steps if step.effect.commits}


def _activate(chosen: RoutineVersion, versions: list[RoutineVersion]) -> None:
    for version in versions:
        if version.status == "active" and version is not chosen:
            chosen.pinned = version.pinned  # approving one change doesn't let all later ones in
            version.status, version.pinned = "superseded", False
    chosen.status, chosen.held_because = "active", None


@asynccontextmanager
async def _locked(
    db: Database, row: RoutineVersion
) -> AsyncIterator[tuple[RoutineVersion, list[RoutineVersion]]]:
    async with _locked_versions(db, row.org_id, row.key) as (_, versions):
        fresh = next((v for v in versions if v.id == row.id), None)
        if fresh is None:
            raise NotFoundError(f"There is no routine {row.id}.")
        yield fresh, versions


@asynccontextmanager
async def _locked_versions(
    db: Database, org_id: str, key: str
) -> AsyncIterator[tuple[AsyncSession, list[RoutineVersion]]]:
    """Row locks wouldn't do: two runs may each be saving the first version."""
    async with db.transaction() as session:
        await lock(session, f"routine/{org_id}/{key}")
        query = owned(RoutineVersion, org_id).where(RoutineVersion.key == key)
        yield session, list(await session.exec(query))
