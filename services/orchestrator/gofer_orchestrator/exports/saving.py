"""Names an export, writes it off the event loop, and adds it to the run's files."""

import asyncio
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import Annotated, Any

from pydantic import BeforeValidator

from gofer_common.errors import InvalidError
from gofer_orchestrator import files
from gofer_orchestrator.context import Context
from gofer_orchestrator.exports import table
from gofer_orchestrator.exports.formats import WRITERS, Format

_OTHER_NAMES = {"excel": "xlsx", "ndjson": "jsonl"}
_NOT_WRITTEN = ("xls", "xlsm", "ods", "json", "tsv")


def _format(given: Any) -> Any:
    return _OTHER_NAMES.get(given.lower(), given.lower()) if isinstance(given, str) else given


ChosenFormat = Annotated[Format | None, BeforeValidator(_format)]


def named(name: str, chosen: str | None) -> tuple[str, str]:
    """The file's name, with its extension, and its format."""
    extension = _format(PurePosixPath(name).suffix[1:])
    if extension in _NOT_WRITTEN:
        raise InvalidError(f"An export is no .{extension} file. Choose {', '.join(WRITERS)}.")
    if extension not in WRITERS:
        return f"{name}.{chosen or 'parquet'}", chosen or "parquet"
    if chosen not in (None, extension):
        raise InvalidError(f"The format is {chosen}, but the file is named {name[:200]}.")
    return name, extension


async def export(
    ctx: Context, data: Any, schema: Any, name: str, chosen: str | None
) -> dict[str, Any]:
    name, kind = named(name.strip() or ctx.row.label, chosen)
    rows = await asyncio.to_thread(table.build, data, schema)
    if not rows.columns and (kind == "parquet" or rows.row_count):
        raise InvalidError("The data has no columns. Give a data_schema that lists them.")
    with TemporaryFile() as file:
        await asyncio.to_thread(WRITERS[kind], rows, file)
        saved = ctx.describe(await files.save(ctx, name, file))
    return saved | {
        "file_name": saved["filename"],
        "format": kind,
        "row_count": rows.row_count,
        "columns": [column.name for column in rows.columns],
        "omitted_fields": rows.omitted,
        "failed_items": rows.failures,
    }
