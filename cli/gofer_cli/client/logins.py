"""Finding a credential by what the user calls it."""

from gofer import Credential, Gofer
from gofer_cli.failure import Invalid


def find(client: Gofer, name: str) -> Credential:
    """`name` may also be an id."""
    found = [c for c in client.credentials.list() if name in (c.name, c.credential_id)]
    if not found:
        raise Invalid(f"There is no credential {name!r}. See `gofer credentials list` and `add`.")
    if len(found) > 1:
        ids = ", ".join(credential.credential_id for credential in found)
        raise Invalid(f"Several credentials are named {name!r}. Use one of their ids: {ids}.")
    return found[0]
