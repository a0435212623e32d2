"""The credentials that a request gives to a run which has no agent to name them."""

from gofer_common import agent_runs
from gofer_common.contracts.agent import CredentialParameter
from gofer_common.db import Database
from gofer_common.errors import InvalidError


async def as_logins(
    db: Database, org_id: str, credential_ids: list[str]
) -> list[CredentialParameter]:
    """The parameters `login`, `login2` and so on."""
    await require(db, org_id, credential_ids)
    return [
        CredentialParameter(key=f"login{number if number > 1 else ''}", credential_id=credential_id)
        for number, credential_id in enumerate(dict.fromkeys(credential_ids), 1)
    ]


async def require(db: Database, org_id: str, credential_ids: list[str]) -> None:
    """Raise unless the organization has all of these."""
    usable = await agent_runs.usable_credentials(db, org_id, credential_ids)
    if missing := set(credential_ids) - usable:
        raise InvalidError(f"credential_ids: there is no credential {', '.join(sorted(missing))}.")
