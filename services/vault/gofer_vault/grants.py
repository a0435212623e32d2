"""Which run may have which credential, and on which origin."""

from cachetools import TTLCache
from sqlalchemy import and_, bindparam, select
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common import sealed
from gofer_common.db import Database
from gofer_common.errors import NotFoundError, RefusedError, SupersededError
from gofer_common.places import origin
from gofer_common.tables import Credential, Run
from gofer_vault.fields import secret_fields
from gofer_vault.safe import Safe
from gofer_vault.sites import may_type

_KEPT_S = 60
_BOTH = (
    select(Run, Credential)
    .outerjoin(
        Credential,
        and_(col(Credential.org_id) == Run.org_id, col(Credential.id) == bindparam("credential")),
    )
    .where(col(Run.org_id) == bindparam("org"), col(Run.id) == bindparam("run"))
)


class Grants:
    def __init__(self, db: Database, safe: Safe) -> None:
        self._db, self._safe = db, safe
        self._fields: TTLCache[tuple[str, str, int], dict[str, str]] = TTLCache(2000, _KEPT_S)

    async def check(
        self, org_id: str, run_id: str, credential_id: str
    ) -> tuple[Run, Credential | None]:
        """Read afresh each time, so that a run's end or a change of origins counts at once."""
        async with AsyncSession(self._db.engine) as session:
            named = {"org": org_id, "run": run_id, "credential": credential_id}
            found = (await session.exec(_BOTH, params=named)).first()  # type: ignore[call-overload]
        if found is None:
            raise NotFoundError(f"There is no run {run_id}.")
        run, credential = found
        if run.finished_at:
            raise SupersededError(f"The run {run.id} has ended, so it gets no credential.")
        if credential_id and credential_id not in run.credential_ids:
            raise RefusedError(f"The run {run.id} was not given the credential {credential_id}.")
        if credential_id and not credential:
            raise NotFoundError(f"There is no credential {credential_id}.")
        return run, credential

    async def fields(self, run: Run, credential: Credential) -> dict[str, str]:
        """A sign-in types several fields, and reads them from their vault once."""
        key = run.id, credential.id, credential.revision
        if (fields := self._fields.get(key)) is None:
            fields = self._fields[key] = await secret_fields(self._safe, credential)
        return fields

    def forget(self, credential_id: str) -> None:
        for key in [key for key in self._fields if key[1] == credential_id]:
            self._fields.pop(key, None)


def allows(run: Run, credential: Credential | None, url: str) -> bool:
    return may_type(url, credential.origins if credential else [], run.trusted_urls)


def refusal(credential: Credential | None, field: str, url: str) -> RefusedError:
    target = origin(url)
    if credential and credential.kind == sealed.KIND:
        home = ", ".join(credential.origins) or "the sites that the agent or its inputs name"
        return RefusedError(
            f"The secret {credential.name!r} was not sent to {target}: it may go only to {home}. "
            f"To allow it, write {target} in the block's url, and any sealed secret anew."
        )
    whose = f" of the credential {credential.name!r}" if credential else ""
    refused = f"The {field}{whose} was not {'opened' if field == 'magic_link' else 'typed'}"
    if not target:
        return RefusedError(f"{refused}: the page has no http:// or https:// origin.")
    allowed = (
        ", ".join(credential.origins if credential else []) or "the site of the task's own URL"
    )
    fix = f"list {target} in the credential's `origins` (`gofer credentials update --origin`)"
    if credential and credential.vault:
        where = "to the item's websites in its vault" if credential.origins else "as a block's url"
        fix = f"add {target} {where}"
    return RefusedError(f"{refused} on {target}: it may go only to {allowed}. To allow it, {fix}.")
