"""Which credential a parameter stands for, here and now."""

from collections.abc import Awaitable, Callable

from sqlmodel import col, func, or_, select

from gofer_common import agent_runs, sealed
from gofer_common.contracts.agent import CredentialParameter
from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError, RefusedError
from gofer_common.tables import Credential, Run

_LONGEST_NAME = 200


async def choose(
    db: Database, run: Run, parameter: CredentialParameter, render: Callable[[str], Awaitable[str]]
) -> str:
    """The first candidate that no site has turned down in this run, or else the last."""
    rejected: list[str] = []
    if len(parameter.candidates) > 1:
        query = select(col(Run.rejected_logins)).where(Run.id == run.id, Run.org_id == run.org_id)
        rejected = (await db.execute(query)).scalar_one()
    for candidate in parameter.candidates:
        if candidate not in parameter.fixed_ids:
            candidate = await _named(db, run, parameter.key, await render(candidate))
        if candidate not in rejected:
            break
    return candidate


async def _named(db: Database, run: Run, key: str, text: str) -> str:
    """The name may come from a page or a file, so the credential must say where it may go."""
    name = text.replace("\0", "").strip()[: _LONGEST_NAME + 1]
    if not name:
        raise InvalidError(f"The credential for {key} is blank here. Give its name or id.")
    query = owned(Credential, run.org_id).where(
        Credential.kind != sealed.KIND,
        or_(Credential.id == name, func.lower(func.trim(Credential.name)) == func.lower(name)),
    )
    alike = await db.all(query.order_by(col(Credential.id)))
    found = [row for row in alike if name in (row.id, row.name)] or alike
    if not found:
        raise InvalidError(
            f"There is no credential {name!r}, for {key}. Use a name or id from "
            "`gofer credentials list`, or add it with `gofer credentials add`."
        )
    if len(found) > 1:
        ids = ", ".join(row.id for row in found[:5])
        raise InvalidError(f"{len(found)} credentials are named {name!r}. Give its id: {ids}.")
    if not found[0].origins:
        raise RefusedError(
            f"The credential {name!r} lists no origins, so data can't choose it. Save it again "
            "with its site (`gofer credentials add --origin https://…`)."
        )
    await agent_runs.grant(db, run, found[0].id)
    return found[0].id
