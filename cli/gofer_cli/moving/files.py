"""Agents in exported files: JSON or YAML, alone, in ZIP archives or in folders."""

import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from gofer_cli.failure import Invalid
from gofer_cli.moving.haul import Item, objects
from gofer_orchestrator.definitions import reading
from gofer_orchestrator.definitions import report as reports

MAX_FILES = 5000
_SUFFIXES = (".json", ".yaml", ".yml")
# An encrypted member gives a RuntimeError, and so does one with an unknown compression.
_BROKEN = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


class Spelled(float):
    """A number that is written again as the file had it: where text is wanted, 1.10 is not 1.1."""

    text: str


def read(paths: list[Path]) -> list[Item]:
    items = []
    for path in paths:
        if not path.exists():
            raise Invalid(f"There is no file or folder {path}.")
        inside = [each for each in path.rglob("*") if _is_wanted(each.relative_to(path), ".zip")]
        if len(inside) > MAX_FILES:
            raise Invalid(f"{path} holds more than the limit of {MAX_FILES:,} files.")
        found = [] if path.is_dir() else list(_of_file(path, None))
        for each in sorted(filter(Path.is_file, inside)):
            found += _of_file(each, _folder(each.relative_to(path)))
        if not found:
            raise Invalid(f"{path} holds no .json, .yaml or .yml file.")
        items += found
    return items


def as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{as_text(k)}:{as_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_text, value)) + "]"
    return value.text if isinstance(value, Spelled) else json.dumps(value, ensure_ascii=False)


def _is_wanted(name: PurePath, *more: str) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in name.parts)
    return name.suffix.lower() in (*_SUFFIXES, *more) and not hidden


def _folder(name: PurePath) -> str | None:
    return " / ".join(name.parent.parts) or None


def _of_file(path: Path, folder: str | None) -> Iterator[Item]:
    try:
        if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            yield from _of_archive(path, folder)
        else:
            with path.open("rb") as file:
                yield from _of_document(file, str(path), folder)
    except OSError as error:
        yield Item(str(path)).end("refused", f"It can't be read: {error.strerror or error}.")
    except _BROKEN as error:
        cause = "It has a password" if "encrypted" in str(error) else "It is no whole ZIP archive"
        yield Item(str(path)).end("refused", f"{cause}. Unpack it, and import the folder.")


def _of_archive(path: Path, folder: str | None) -> Iterator[Item]:
    with zipfile.ZipFile(path) as archive:
        named = ((PurePosixPath(m.filename.replace("\\", "/")), m) for m in archive.infolist())
        members = [(name, m) for name, m in named if _is_wanted(name, ".zip") and not m.is_dir()]
        if len(members) > MAX_FILES:
            raise Invalid(f"{path} holds more than the limit of {MAX_FILES:,} files.")
        # Archivers put everything inside one folder, which is none of the user's.
        wrapped = len({name.parts[0] for name, _ in members}) == 1
        for name, member in sorted(members, key=lambda each: each[0]):
            source, own = f"{path}/{name}", _folder(PurePosixPath(*name.parts[wrapped:]))
            if name.suffix.lower() == ".zip":
                yield Item(source).end("refused", "It is an archive in an archive. Unpack it.")
                continue
            with archive.open(member) as file:
                yield from _of_document(file, source, own or folder)


def _of_document(file: IO[bytes], source: str, folder: str | None) -> Iterator[Item]:
    content, report = file.read(4 * reading.MAX_BYTES + 4), reports.Report()
    try:
        document = reading.read_text(content.decode(json.detect_encoding(content)), report)
    except UnicodeDecodeError:
        yield Item(source).end("refused", "It is not UTF-8 text. Save it again as UTF-8.")
        return
    except reading.UnreadableError as error:
        yield Item(source).end("refused", fault_text(error.line, str(error), error.hint))
        return
    if report.faults:
        reasons = (fault_text(f.line, f.message, f.suggestion) for f in report.faults)
        yield Item(source).end("refused", *reasons)
        return
    document = _spelled(document, (), report)
    if isinstance(document, list) and all("workflow_definition" in a for a in objects(document)):
        found = {(n,): each for n, each in enumerate(document) if isinstance(each, dict)}
    else:
        found = {}
    for root, agent in found.items():
        yield Item(f"{source}[{root[0]}]", agent, _lines(report, root, ()), folder)
    if not found:
        yield _as_agent(document, source, report, folder)


def _as_agent(document: Any, source: str, report: reports.Report, folder: str | None) -> Item:
    prefix: reports.Path = ("workflow_definition",)
    if any("block_type" in each for each in objects(document)):
        document, prefix = {"blocks": document}, (*prefix, "blocks")
    if not (isinstance(document, dict) and document.keys() & {"workflow_definition", "blocks"}):
        return Item(source).end("refused", "It holds no agent: there is no workflow_definition.")
    if "workflow_definition" in document:
        return Item(source, document, _lines(report, (), ()), folder)
    title = document.pop("title", None) or PurePath(source).stem
    agent = {"title": title, "workflow_definition": {"parameters": [], **document}}
    item = Item(source, agent, _lines(report, (), prefix), folder)
    item.note("The file held only blocks, so they were put in an agent.")
    return item


def fault_text(line: int | None, message: str, suggestion: str | None) -> str:
    return " ".join(filter(None, [f"Line {line}:" if line else "", message, suggestion]))


def _lines(report: reports.Report, root: reports.Path, prefix: reports.Path) -> dict[str, int]:
    within = {path: line for path, line in report.lines.items() if path[: len(root)] == root}
    return {reports.place((*prefix, *path[len(root) :])): line for path, line in within.items()}


def _spelled(value: Any, path: reports.Path, report: reports.Report) -> Any:
    if isinstance(value, dict):
        return {key: _spelled(each, (*path, key), report) for key, each in value.items()}
    if isinstance(value, list):
        return [_spelled(each, (*path, n), report) for n, each in enumerate(value)]
    if isinstance(value, float) and (text := report.spelling(path)):
        value = Spelled(value)
        value.text = text
    return value
