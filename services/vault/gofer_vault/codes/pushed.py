"""Messages that were pushed. A row says whom one is for; its code and links are in Vault."""

import json
import re
from datetime import datetime, timedelta

from sqlmodel import col, delete

from gofer_common.contracts import vault
from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError
from gofer_common.ids import new_id
from gofer_common.tables import PushedCode, Run, now
from gofer_vault.codes.finding import Found
from gofer_vault.safe import Safe

VALID = timedelta(minutes=10)


def identity(identifier: str) -> str:
    """The same for `Ada@x.com` and `ada@x.com`, and for `+1 (555) 010-0000` and `15550100000`."""
    is_phone = re.fullmatch(r"[+\d\s().-]*\d[\d\s().-]*", identifier)
    return re.sub(r"\D", "", identifier) if is_phone else identifier.strip().casefold()


class Pushed:
    def __init__(self, db: Database, safe: Safe) -> None:
        self._db, self._safe = db, safe

    async def add(self, request: vault.PushCode, found: Found) -> vault.PushedCode:
        found = Found(
            found.code if request.only != "magic_link" else "",
            found.links if request.only != "totp" else [],
        )
        if not found:
            raise InvalidError("content holds no code or sign-in link. Send the code alone.")
        if request.expires_at and request.expires_at <= now():
            raise InvalidError("expired_at has passed.")
        row = PushedCode(
            id=new_id("totp"),
            org_id=request.org_id,
            identifier=identity(request.identifier),
            meant_for=request.meant_for,
            expires_at=request.expires_at or now() + VALID,
        )
        await self._safe.write(_ref(row), {"code": found.code, "links": json.dumps(found.links)})
        await self._db.add(row)
        expired = owned(PushedCode, row.org_id).where(PushedCode.expires_at < now())
        for each in await self._db.all(expired.limit(20)):
            await self.use(each)
        return vault.PushedCode(
            id=row.id,
            value=found.code or found.links[0],
            is_link=not found.code,
            created_at=row.created_at,
            expires_at=row.expires_at,
        )

    async def waiting(self, run: Run, identifiers: list[str], since: datetime) -> list[PushedCode]:
        """Newest first: a site that sends a second code has withdrawn the first."""
        rows = await self._db.all(
            owned(PushedCode, run.org_id)
            .where(col(PushedCode.identifier).in_(identifiers), PushedCode.expires_at > now())
            .where(PushedCode.created_at >= since)
            .order_by(col(PushedCode.created_at).desc())
        )
        names = {run.id, run.agent_id, run.agent_version_id}
        return [row for row in rows if names.issuperset(row.meant_for)]

    async def read(self, row: PushedCode) -> Found:
        fields = await self._safe.read_all(_ref(row))
        return Found(fields["code"], json.loads(fields["links"]))

    async def use(self, row: PushedCode) -> bool:
        """True for only one caller."""
        gone = await self._db.execute(
            delete(PushedCode).where(col(PushedCode.id) == row.id).returning(col(PushedCode.id))
        )
        await self._safe.delete(_ref(row))
        return gone.first() is not None


def _ref(row: PushedCode) -> vault.SecretRef:
    return vault.SecretRef(org_id=row.org_id, kind="code", name=row.id)
