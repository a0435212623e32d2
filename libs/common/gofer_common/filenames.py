"""Names for the files of a run."""

import re
from pathlib import PurePosixPath


def safe_name(suggested: str) -> str:
    name = PurePosixPath(re.sub(r"[\x00-\x1f\\/]", "_", suggested).strip(". ") or "download")
    return name.stem.encode()[:180].decode(errors="ignore") + name.suffix[:20]


def unused_name(name: str, taken: set[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name in taken:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    return name
