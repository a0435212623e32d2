"""A login's passkey: handing it to a run's browser, and keeping one that a site has just made."""

from dataclasses import dataclass

from sqlmodel import col, update

from gofer_common.bus import Message
from gofer_common.contracts import vault
from gofer_common.db import Database, lock
from gofer_common.errors import ConflictError
from gofer_common.tables import Credential
from gofer_vault.codes.accounts import Turns
from gofer_vault.grants import Grants, allows, refusal
from gofer_vault.safe import Safe

_SIGNATURES_PER_TAB = 100


@dataclass(frozen=True)
class Passkeys:
    db: Database
    safe: Safe
    grants: Grants

    async def hand_out(self, request: vault.OfCredential) -> vault.HeldPasskey:
        """A site takes a counter that doesn't rise as a sign of a copied key."""
        run, credential = await self.grants.check(**dict(request))
        stored = credential and (await self.grants.fields(run, credential)).get("passkey")
        if not stored:
            return vault.HeldPasskey()
        passkey = vault.Passkey.model_validate_json(stored)
        counter = Turns(self.db, request.org_id, f"passkey {passkey.credential_id}")
        passkey.sign_count = await counter.reserve(passkey.sign_count, _SIGNATURES_PER_TAB)
        return vault.HeldPasskey(passkey=passkey)

    async def enroll(self, request: vault.Enroll) -> Message:
        async with self.db.transaction() as session:
            await lock(session, request.credential_id)
            run, row = await self.grants.check(
                request.org_id, request.run_id, request.credential_id
            )
            if not (row and allows(run, row, request.url)):
                raise ConflictError(str(refusal(row, "passkey", request.url)))
            ref = vault.SecretRef(org_id=row.org_id, kind="credential", name=row.id)
            fields = await self.safe.read_all(ref)
            if "passkey" in fields:
                raise ConflictError(f"The credential {row.name!r} already has a passkey.")
            await self.safe.write(ref, fields | {"passkey": request.passkey.model_dump_json()})
            await session.exec(
                update(Credential)
                .where(col(Credential.org_id) == row.org_id, col(Credential.id) == row.id)
                .values(
                    details=row.details | {"passkey_rp_id": request.passkey.rp_id},
                    revision=col(Credential.revision) + 1,
                )
            )
        return Message()
