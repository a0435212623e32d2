"""Finding a credential by what the user calls it."""

import re

from gofer import Gofer
from gofer_cli.client import naming
from gofer_cli.failure import Invalid


def id_of(client: Gofer, name: str) -> str:
    names = {each.credential_id: each.name for each in client.credentials.list()}
    return naming.id_of(name, names, "credential", "`gofer credentials list` and `add`")


def inbox(client: Gofer, written: str) -> dict[str, str | None]:
    if not (parts := re.fullmatch(r"(.+?)@([\w.-]+)(?::(\d+))?(?:/(.+))?", written)):
        raise Invalid("Write --inbox as LOGIN@HOST, such as mail@imap.example.com:993/INBOX.")
    login = id_of(client, parts[1])
    return {"credential_id": login, "host": parts[2], "port": parts[3], "folder": parts[4]}
