"""The cells that Excel shows otherwise than calamine reads them.

These are numbers whose format gives them leading zeros, ids too long for a float, and errors.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import IO
from xml.etree import ElementTree

from gofer_common.errors import InvalidError
from gofer_orchestrator import columns
from gofer_orchestrator.documents.readers.kinds import SOURCE

Shown = tuple[int, int, str]  # row and column, from 0

_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)]")
_HOLDS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, ">=": {0, 1}, ">": {1}, "<>": {-1, 1}}
_NOT_AN_ID = set(",%?@ymdhseYMDHSE")  # amounts, fractions, dates and exponents
_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*[^/>])>(.*?)</(?:\w+:)?c>", re.DOTALL)
_ATTRIBUTE = re.compile(rb'(\w+)="([^"]*)"')
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)")
# Separate patterns, as each then starts with a literal, which is searched for at memory speed.
_WORTH_A_LOOK = [
    re.compile(pattern) for pattern in (rb't="e"', rb"v>\d{16}", rb"</f>(?!<v>[^<])", rb":f>")
]


def of_sheet(name: str) -> Iterator[Shown]:
    with SOURCE.open("rb") as file:
        is_xls = file.read(2) != b"PK"
    if is_xls:
        yield from _of_xls(name)
        return
    with zipfile.ZipFile(SOURCE) as archive:
        parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}
        if "xl/workbook.xml" not in parts:
            return

        def root(part: str) -> ElementTree.Element:
            return ElementTree.fromstring(archive.read(parts[part]) if part in parts else "<a/>")

        sheets = root("xl/workbook.xml").iterfind(".//{*}sheet")
        sheet = next(each for each in sheets if each.get("name") == name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = root("xl/_rels/workbook.xml.rels")
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        part = "xl/" + target.lower().removeprefix("/").removeprefix("xl/")
        with archive.open(parts[part]) as content:
            yield from _of_xlsx(content, _paddings(root("xl/styles.xml")))


@cache
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _pads(section: list[str]) -> bool:
    """Whether a 0 stands before the last digit, as in 00000, 0#-## or "INV-"000."""
    digits = [token for token in section if token in ("0", "#")]
    return "0" in digits[:-1] and section.count(".") != 1 and _NOT_AN_ID.isdisjoint(section)


def _padding(number_format: str) -> str | None:
    return number_format if any(map(_pads, _sections(number_format))) else None


def _applies(section: list[str], number: float) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all((number > float(c[2])) - (number < float(c[2])) in _HOLDS[c[1]] for c in conditions)


def _literal(token: str) -> str:
    if token[0] in "[_*":  # colours, conditions and spacing
        return ""
    return token.strip('"') if token[0] == '"' else token[-1]


def _padded(number: float, mask: str) -> str | None:
    if number < 0 or not number.is_integer():
        return None
    section = next((each for each in _sections(mask) if _applies(each, number)), [])
    if not _pads(section):
        return None
    places = [at for at, token in enumerate(section) if token in ("0", "#")]
    shown, digits = [_literal(token) for token in section], str(int(number))
    for at in reversed(places):
        taken = len(digits) if at == places[0] else 1
        shown[at] = digits[-taken:] or ("0" if section[at] == "0" else "")
        digits = digits[:-taken]
    return "".join(shown).strip()


def _paddings(styles: ElementTree.Element) -> dict[bytes, str]:
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    masks = {each.get("numFmtId"): _padding(each.get("formatCode", "")) for each in formats}
    return {
        b"%d" % index: mask
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (mask := masks.get(style.get("numFmtId")))
    }


def _of_xlsx(content: IO[bytes], paddings: dict[bytes, str]) -> Iterator[Shown]:
    patterns = _WORTH_A_LOOK + [re.compile(b' s="%s"' % style) for style in paddings]
    rest = b""
    while chunk := content.read(1024**2):
        rows, _, rest = (rest + chunk).rpartition(b"row>")
        hits = (hit.start() for pattern in patterns for hit in pattern.finditer(rows))
        for start in sorted({_cell_start(rows, hit) for hit in hits}):
            if (cell := _CELL.match(rows, start)) and (shown := _shown(cell, paddings)):
                yield shown


def _cell_start(rows: bytes, inside: int) -> int:
    start = rows.rfind(b"<c ", 0, inside + 1) if b"<c " in rows[:5000] else -1
    return start if start >= 0 else rows.rfind(b"<", 0, rows.rfind(b":c ", 0, inside + 1))


def _shown(cell: re.Match[bytes], paddings: dict[bytes, str]) -> Shown | None:
    attributes = dict(_ATTRIBUTE.findall(cell[1]))
    place = re.fullmatch(r"([A-Z]+)(\d+)", attributes.get(b"r", b"").decode())
    kind, stored = attributes.get(b"t", b"n"), _VALUE.search(cell[2])
    if not place or kind not in (b"n", b"e"):
        return None
    if not stored:
        if b"f>" not in cell[2]:
            return None
        raise InvalidError(
            f"has a formula in {place[0]} that was never calculated. Open it in a spreadsheet "
            "program and save it"
        )
    value = stored[1].decode()
    if kind == b"e" or (value.isdigit() and len(value) > 15):
        text: str | None = value
    else:
        mask = paddings.get(attributes.get(b"s", b"0"))
        text = mask and _padded(float(value), mask)
    return (int(place[2]) - 1, columns.index(place[1]), text) if text else None


def _of_xls(name: str) -> Iterator[Shown]:
    import xlrd

    # calamine has read the file; a name that xlrd spells otherwise is no reason to refuse it.
    with suppress(xlrd.XLRDError):
        book = xlrd.open_workbook(str(SOURCE), formatting_info=True, on_demand=True)
        formats = {key: _padding(each.format_str or "") for key, each in book.format_map.items()}
        masks = [formats.get(style.format_key) for style in book.xf_list]
        for row, cells in enumerate(book.sheet_by_name(name).get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    yield row, column, xlrd.error_text_from_code[cell.value]
                elif cell.ctype == xlrd.XL_CELL_NUMBER:
                    mask = masks[cell.xf_index]
                    if text := mask and _padded(cell.value, mask):
                        yield row, column, text
