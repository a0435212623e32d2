"""Saving a run's output, downloads and recording, never over an existing file."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO

from pydantic_core import to_json

from gofer import Gofer, Run
from gofer_cli.failure import Failure, Invalid

_NAME_BYTES = 220  # of a file system's 255, leaving room for an extension and a number
_UNFIT = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069/\\:*?"<>|]')


@dataclass
class Saved:
    output: Path | None = None
    downloads: list[Path] = field(default_factory=list)
    recordings: list[Path] = field(default_factory=list)


def check_folder(folder: Path) -> None:
    """Before the run, so that its results have somewhere to go."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise Invalid(f"Results can't be saved in {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise Invalid(f"Results can't be saved in {folder}: {nearest} is not writable.")


def save(client: Gofer, run: Run, folder: Path) -> Saved:
    saved = Saved()
    try:
        if run.status == "completed" or run.output is not None:
            text = to_json(run.output, indent=2) + b"\n"
            saved.output = _write(folder, "output.json", lambda file: file.write(text))
        for artifact in client.artifacts(run.run_id, "download", "recording"):
            path = _write(folder, artifact.filename, partial(client.download, artifact.artifact_id))
            is_download = artifact.artifact_type == "download"
            (saved.downloads if is_download else saved.recordings).append(path)
    except OSError as error:
        raise Failure(
            f"Results can't be saved in {folder}: {error.strerror}. "
            f"Gofer still has them, as run {run.run_id}."
        ) from None
    return saved


def _write(folder: Path, name: str, fill: Callable[[IO[bytes]], object]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = _claim(folder, name)
    try:
        with path.open("wb") as file:
            fill(file)
    except BaseException:
        path.unlink()  # half a file would pass for a whole one
        raise
    return path


def _claim(folder: Path, name: str) -> Path:
    """A new, empty file. A site chose the name, so it may be no path and no hidden file."""
    wanted = Path(_UNFIT.sub("_", name).strip(". ") or "download")
    stem, suffix = _cut(wanted.stem, _NAME_BYTES), _cut(wanted.suffix, 20)
    numbers = count(2)
    path = folder / f"{stem}{suffix}"
    while True:
        try:
            path.touch(exist_ok=False)
            return path
        except FileExistsError:
            path = folder / f"{stem} ({next(numbers)}){suffix}"


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
