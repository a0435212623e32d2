"""File Parser's job. Each format's library is loaded only for a file of that format."""

from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents.readers import kinds, tables


def parse(
    name: str,
    max_bytes: int,
    file_type: str = "auto_detect",
    as_text: bool = False,
    worksheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    only_pdf: bool = False,
) -> dict[str, Any]:
    """Gives `files`, or names the JSON file that has the `rows` or the `pages`."""
    kind = kinds.detect(name, "pdf" if only_pdf else file_type)
    if only_pdf and kind != "pdf":
        raise InvalidError(f"is no PDF: its type is {kind}")
    if kind == "zip":
        from gofer_orchestrator.documents.readers import archives

        return {"files": archives.unpack()}
    if kind == "csv":
        from gofer_orchestrator.documents.readers import delimited

        table = delimited.read(encoding, max_bytes, header_row)
        if as_text:
            return {"pages": _written([tables.as_text(table)], max_bytes)}
    elif kind == "excel":
        from gofer_orchestrator.documents.readers import workbooks

        if as_text:
            return {"pages": _written([workbooks.text(worksheet)], max_bytes)}
        table = workbooks.read(worksheet)
    else:
        return {"pages": _written(_pages(kind), max_bytes)}
    return {"rows": _written(tables.records(table, header_row), max_bytes), "notice": table.notice}


def _pages(kind: str) -> list[Any]:
    if kind == "pdf":
        from gofer_orchestrator.documents.readers import pdfs

        return pdfs.read()
    if kind == "docx":
        from gofer_orchestrator.documents.readers import word

        return word.read()
    from gofer_orchestrator.documents.readers import pictures

    return pictures.read(kinds.SOURCE)


def _written(value: Any, max_bytes: int) -> str:
    payload = to_json(value, inf_nan_mode="null")
    if len(payload) > max_bytes:
        raise InvalidError(f"gives {len(payload):,} bytes of output; the limit is {max_bytes:,}")
    Path("output.json").write_bytes(payload)
    return "output.json"
