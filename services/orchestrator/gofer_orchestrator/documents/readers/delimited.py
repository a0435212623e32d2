"""CSV and TSV. Every cell stays text, so that nothing is reinterpreted."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents.readers.kinds import SOURCE
from gofer_orchestrator.documents.readers.tables import Table

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARS = 200_000
_SAMPLE_ROWS = 200


def read(encoding: str | None, max_bytes: int, header_row: int | None) -> Table:
    if (size := SOURCE.stat().st_size) > max_bytes:
        raise InvalidError(f"is {size:,} bytes; the limit for a CSV file is {max_bytes:,}")
    csv.field_size_limit(max_bytes)
    text = _decoded(SOURCE.read_bytes(), encoding).lstrip("\ufeff").rstrip("\x1a")
    if declared := _DECLARED.match(text):
        return Table(_rows(text[declared.end() :], declared[1]))
    sample = text[:_SAMPLE_CHARS]
    if header_row:
        header = "".join(islice(io.StringIO(sample, newline=None), header_row - 1, header_row))
        if header.strip() and not set(header) & {*_SEPARATORS, '"'}:
            return Table(_rows(text, "\0"))  # one column: the text holds no NUL to split at
    return Table(_rows(text, _separator(sample)))


def as_written(
    content: bytes, encoding: str | None, separator: str, escape: str | None = None
) -> Iterator[list[str]]:
    """Rows whose cells keep their spaces and line ends, as passwords must. May raise csv.Error."""
    lines = io.StringIO(_decoded(content, encoding).lstrip("\ufeff").rstrip("\x1a"), newline="")
    return csv.reader(lines, delimiter=separator, escapechar=escape, strict=True)


def _rows(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    rows: list[list[str]] = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append([cell.strip() for cell in row])
    except csv.Error:
        raise InvalidError(
            f"has a quote in row {len(rows) + 1} that is not closed where its cell ends. "
            'Write a quote inside a quoted value as ""'
        ) from None
    return rows


def _decoded(content: bytes, encoding: str | None) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif content.startswith(codecs.BOM_UTF8) or not encoding:
        encoding = "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidError(
            f"is not {encoding.upper()} text (line {line}). Save it as CSV UTF-8, or set encoding, "
            "such as windows-1252"
        ) from None
    if "\0" in text:
        raise InvalidError("holds NUL bytes: it is damaged, or needs an encoding such as utf-16-le")
    return text


def _separator(sample: str) -> str:
    """The one that gives the most rows of one width, and then the most columns."""
    fits = {separator: _fit(sample, separator) for separator in _SEPARATORS}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    # Commas are common inside values, so giving more columns doesn't decide for them.
    as_many_rows = fits[best][0] == fits[second][0] > 0
    if as_many_rows and (best == "," or fits[best] == fits[second]):
        raise InvalidError(
            f"could be separated by {best!r} or by {second!r}. Add a first line such as sep={best}"
        )
    return best


def _fit(sample: str, separator: str) -> tuple[int, int]:
    lines = io.StringIO(sample, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    widths: list[int] = []
    with suppress(csv.Error):  # quotes that only another separator explains, or the sample's end
        widths.extend(map(len, islice(filter(None, reader), _SAMPLE_ROWS)))
    split = Counter(width for width in widths if width > 1)
    if not split or (widths[0] == 1 and split.total() * 3 < len(widths)):
        return 0, 0
    return max((count, width) for width, count in split.items())
