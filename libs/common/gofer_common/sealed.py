"""Secrets that aren't stored credentials: a key written in an agent, a token in a response.

Each is sealed as a hidden credential, and travels as a placeholder that names it.
"""

import re

from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common.contracts import vault
from gofer_common.db import owned
from gofer_common.ids import new_id
from gofer_common.placeholders import ANY_FIELD
from gofer_common.platform import Platform
from gofer_common.tables import Credential

KIND = "sealed"
PLACEHOLDER = re.compile(rf"gofer-secret:(cred_\d{{22}})(?::({ANY_FIELD}))?")


def placeholder(credential_id: str, field: str = "password") -> str:
    return f"gofer-secret:{credential_id}" + ("" if field == "password" else f":{field}")


def listed(org_id: str) -> SelectOfScalar[Credential]:
    """The credentials that people stored: not sealed ones, nor items of outside vaults."""
    return owned(Credential, org_id).where(Credential.kind != KIND, col(Credential.vault).is_(None))


async def seal(platform: Platform, org_id: str, name: str, value: str, origins: list[str]) -> str:
    """Returns the credential's id. With no `origins`, it may go to the run's trusted URLs."""
    row = Credential(
        id=new_id("cred"), org_id=org_id, name=name, kind=KIND, username="", origins=origins
    )
    request = vault.Seal(org_id=org_id, kind="credential", name=row.id, fields={"password": value})
    await platform.bus.call(vault.SEAL, request)
    await platform.db.add(row)
    return row.id
