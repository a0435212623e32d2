"""Where a credential's secret fields come from."""

from gofer_common.contracts.vault import SecretRef
from gofer_common.tables import Credential
from gofer_vault.safe import Safe


async def secret_fields(safe: Safe, credential: Credential) -> dict[str, str]:
    """All that it has of: `password` (also a secret's value), `totp` (the seed, as it was pasted),
    `passkey`, and the fields of `placeholders.CARD`. A `username` here wins over the row's.
    """
    if credential.vault:
        return await safe.outside(credential)
    ref = SecretRef(org_id=credential.org_id, kind="credential", name=credential.id)
    return await safe.read_all(ref)
