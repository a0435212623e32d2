"""ZIP archives. Entries are written under numbers, never under their own names."""

import re
import shutil
import stat
import zipfile
from contextlib import suppress
from pathlib import Path

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits
from gofer_orchestrator.documents.readers.kinds import open_zip

_UNSAFE = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|Thumbs\.db$)|/$")
_UTF8_FLAG = 0x800


def unpack() -> list[dict[str, str]]:
    with open_zip() as archive:
        named = [(_name(entry), entry) for entry in archive.infolist()]
        entries = [(name, entry) for name, entry in named if not _LITTER.search(name)]
        if len(entries) > limits.ARCHIVE_FILES:
            raise InvalidError(f"has {len(entries):,} files; the limit is {limits.ARCHIVE_FILES:,}")
        for name, entry in entries:
            if _UNSAFE.search(name) or stat.S_ISLNK(entry.external_attr >> 16):
                raise InvalidError(
                    f"has an unsafe entry, {name[:200]!r}: a link, or a path outside the archive"
                )
        for number, (name, entry) in enumerate(entries):
            try:
                with archive.open(entry) as packed, Path(str(number)).open("wb") as file:
                    shutil.copyfileobj(packed, file)
            except NotImplementedError:
                raise InvalidError(
                    f"packs {name[:200]!r} by a method that Gofer can't read. Use Deflate"
                ) from None
    return [{"name": name, "file": str(number)} for number, (name, _) in enumerate(entries)]


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")
