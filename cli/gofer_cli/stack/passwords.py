"""A home's passwords, generated at its first start."""

import json
import secrets
from dataclasses import dataclass, fields

from gofer_cli.failure import Failure
from gofer_cli.stack.files import write_private
from gofer_cli.stack.home import Home


@dataclass(frozen=True, repr=False)
class Passwords:
    postgres: str
    nats: str
    minio: str
    link_secret: str
    operator_key: str
    mailpit_smtp: str
    mailpit_ui: str

    @staticmethod
    def of(home: Home) -> "Passwords":
        path = home.path / "passwords.json"
        if not any(home.data.iterdir()) and not path.exists():
            generated = {field.name: secrets.token_hex(24) for field in fields(Passwords)}
            write_private(path, json.dumps(generated, indent=2))
        try:
            kept = json.loads(path.read_text())
            # Mailpit's data doesn't depend on its passwords, so a home that lacks them gets some.
            whole = {name: secrets.token_hex(24) for name in ("mailpit_smtp", "mailpit_ui")} | kept
            passwords = Passwords(**whole)
        except (FileNotFoundError, ValueError, TypeError):
            raise Failure(f"{path} is missing or damaged, and {home.data} needs it.") from None
        if whole != kept:
            write_private(path, json.dumps(whole, indent=2))
        return passwords
