"""The backup file: a ZIP whose manifest has the format and each member's SHA-256."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal, cast

from pydantic import AwareDatetime, BaseModel, ValidationError

from gofer_cli.backups import encryption
from gofer_cli.failure import Invalid
from gofer_cli.stack.files import sync_folder
from gofer_common.db import newest_revision

FORMAT = 1
_MANIFEST = "gofer-backup.json"
_ZIP = b"PK\x03\x04"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError)


class _Versioned(BaseModel):
    """What every later format will begin with."""

    kind: Literal["gofer-backup"]
    format: int


class Manifest(_Versioned):
    gofer: str
    taken_at: AwareDatetime
    revision: str  # of the tables
    bucket: str
    tables: list[str]  # each after those that it refers to
    sha256: dict[str, str] = {}


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def member(self, name: str) -> IO[bytes]:
        return self._archive.open(name, "w", force_zip64=True)

    def finish(self, manifest: Manifest) -> None:
        """The checksums are of what can be read back."""
        manifest.sha256 = {name: _digest(self._archive, name) for name in self._archive.namelist()}
        self._archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))


@contextmanager
def writing(path: Path, recipient: encryption.Recipient | None) -> Iterator[Writer]:
    """The file has mode 0600, and appears whole or not at all."""
    with ExitStack() as stack:
        draft = stack.enter_context(
            tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False)
        )
        stack.callback(Path(draft.name).unlink, missing_ok=True)
        plain = stack.enter_context(tempfile.TemporaryFile()) if recipient else draft
        with zipfile.ZipFile(plain, "w", zipfile.ZIP_DEFLATED) as archive:
            yield Writer(archive)
        if recipient:
            plain.seek(0)
            encryption.encrypt(plain, draft, recipient)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(path)
        sync_folder(path.parent)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self.manifest = manifest
        self._archive = archive

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(name)

    def read(self, name: str) -> bytes:
        return self._archive.read(name)

    def sizes(self, folder: str) -> dict[str, int]:
        names = (name for name in self.manifest.sha256 if name.startswith(folder))
        return {name: self._archive.getinfo(name).file_size for name in names}


@contextmanager
def reading(path: Path, identity: Path | None) -> Iterator[Reader]:
    """Only once all of it has been checked."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        start = file.read(len(encryption.HEADER))
        if start == encryption.HEADER:
            file.seek(0)
            sealed, file = file, stack.enter_context(tempfile.TemporaryFile())
            encryption.decrypt(sealed, file, identity, path)
        elif not start.startswith(_ZIP):
            raise Invalid(f"{path} is not a Gofer backup.")
        try:
            archive = stack.enter_context(zipfile.ZipFile(file))
            manifest = _manifest(archive, path)
            for name, digest in manifest.sha256.items():
                if _digest(archive, name) != digest:
                    raise Invalid(f"{path} is damaged: {name} doesn't match its checksum.")
        except _DAMAGE:
            raise Invalid(f"{path} is cut short or damaged.") from None
        yield Reader(archive, manifest)


def _manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    try:
        text = archive.read(_MANIFEST)
        found = _Versioned.model_validate_json(text).format
    except (KeyError, ValidationError):
        raise Invalid(f"{path} is not a Gofer backup.") from None
    if found > FORMAT:
        raise _newer(path, f"it has format {found}", FORMAT)
    manifest = Manifest.model_validate_json(text)
    if manifest.revision > newest_revision():
        raise _newer(path, f"its tables are at revision {manifest.revision}", newest_revision())
    return manifest


def _newer(path: Path, found: str, known: object) -> Invalid:
    return Invalid(
        f"A newer Gofer has written {path}: {found}, and this one reads up to {known}. "
        "Upgrade Gofer."
    )


def _digest(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()
