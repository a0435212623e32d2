"""Encrypting a backup with age, to a public key: making one needs no secret."""

from pathlib import Path
from typing import IO, Any, NewType

import pyrage

from gofer_cli.failure import Invalid

HEADER = b"age-encryption.org/v1"

Recipient = NewType("Recipient", object)


def recipient_of(given: str) -> Recipient:
    """An age or SSH public key, or a file that holds one."""
    is_key = given.startswith(("age1", "ssh-")) and not given.endswith((".pub", ".txt"))
    key = given.strip() if is_key else _first_line(Path(given).expanduser().read_bytes())
    kind = pyrage.ssh if key.startswith("ssh-") else pyrage.x25519
    try:
        return Recipient(kind.Recipient.from_str(key))
    except pyrage.RecipientError:
        raise Invalid(
            "--encrypt-to takes a public key (age1..., ssh-ed25519 or ssh-rsa), or its file."
        ) from None


def encrypt(plain: IO[bytes], sealed: IO[bytes], recipient: Recipient) -> None:
    pyrage.encrypt_io(plain, sealed, [recipient])


def decrypt(sealed: IO[bytes], plain: IO[bytes], identity: Path | None, path: Path) -> None:
    if identity is None:
        raise Invalid(f"{path} is encrypted. Give the private key's file with --identity.")
    key = _identity(identity)
    try:
        pyrage.decrypt_io(sealed, plain, [key])
    except (pyrage.DecryptError, OSError) as error:
        raise Invalid(
            f"{path} is cut short, damaged or encrypted to another key ({error})."
        ) from None


def _identity(path: Path) -> Any:
    text = path.read_bytes()
    try:
        if b"PRIVATE KEY-----" in text:
            return pyrage.ssh.Identity.from_buffer(text)
        return pyrage.x25519.Identity.from_str(_first_line(text))
    except pyrage.IdentityError:
        raise Invalid(f"{path} holds no age key, nor an SSH key without a passphrase.") from None


def _first_line(text: bytes) -> str:
    lines = map(str.strip, text.decode("utf-8-sig", "replace").splitlines())
    return next((line for line in lines if line and not line.startswith("#")), "")
