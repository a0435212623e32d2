"""Finding a credential by what the user calls it."""

import re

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


def inbox(client: Gofer, written: str) -> dict[str, str | None]:
    if not (parts := re.fullmatch(r"(.+?)@([\w.-]+)(?::(\d+))?(?:/(.+))?", written)):
        raise Invalid("Write --inbox as LOGIN@HOST, such as mail@imap.example.com:993/INBOX.")
    login = find(client, parts[1]).credential_id
    return {"credential_id": login, "host": parts[2], "port": parts[3], "folder": parts[4]}
