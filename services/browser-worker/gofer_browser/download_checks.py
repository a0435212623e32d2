"""Whether a download is what its name says, and which document it is."""

import hashlib
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

MAX_DOWNLOAD_BYTES = 2 * 1024**3

_ZIP, _JPEG = rb"\APK", rb"\A\xff\xd8"
_SIGNATURES = {
    ".pdf": rb"%PDF",  # readers allow bytes before it
    ".zip": _ZIP,
    ".xlsx": rb"\A(PK|\xd0\xcf)",  # an encrypted one is in the older container
    ".docx": rb"\A(PK|\xd0\xcf)",
    ".png": rb"\A\x89PNG",
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|script|meta)", re.I)
_ONE_TIME = re.compile(r"token|sig|expire|session|nonce|^x-amz-|^_$", re.I)


class BadDownloadError(Exception):
    pass


def check(path: Path, name: str) -> None:
    """`name` may have two extensions: the agent's, and then the site's."""
    if path.stat().st_size > MAX_DOWNLOAD_BYTES:
        raise BadDownloadError(f'"{name}" is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes')
    with path.open("rb") as file:
        start = file.read(1024)
    suffixes = [suffix.lower() for suffix in Path(name).suffixes[-2:]]
    if _HTML.match(start) and {*suffixes} & {*_SIGNATURES, ".csv"}:
        raise BadDownloadError(
            f'"{name}" is a web page, not that file; the sign-in may have expired'
        )
    kind = suffixes[-1] if suffixes else ""
    if kind in _SIGNATURES and not re.search(_SIGNATURES[kind], start):
        raise BadDownloadError(f'"{name}" is no {kind[1:].upper()} file: it starts {start[:40]!r}')


def identity(url: str, site_name: str, path: Path) -> str:
    """By its source and name, since portals regenerate the bytes.

    With no digit in either, as in `latest.pdf`, they name no one document, so the bytes count.
    """
    address = urlsplit(url.removeprefix("blob:"))
    query = [pair for pair in parse_qsl(address.query) if not _ONE_TIME.search(pair[0])]
    source = (address.path, query) if url.startswith("http") else ()
    known_by = f"{source} {site_name}"
    if not re.search(r"\d", known_by):
        with path.open("rb") as file:
            known_by += hashlib.file_digest(file, "sha256").hexdigest()
    return hashlib.sha256(f"{address.netloc} {known_by}".encode()).hexdigest()
