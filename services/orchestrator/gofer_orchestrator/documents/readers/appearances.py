"""How a filled-in field looks."""

import re
from collections.abc import Iterator
from typing import Any

from pypdf.generic import ArrayObject, DecodedStreamObject, FloatObject, NameObject

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents.readers import lettering

_PADDING = 2
_LEADING = 1.15
_USUAL_SIZE = 11
_SMALLEST_SIZE = 4
_TURNS = {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}
_COLOUR_OPERATORS = {1: "g", 3: "rg", 4: "k"}


def of_text(widget: Any, text: str, style: str, align: int, wrap: bool, comb: int) -> Any:
    """`style` is the field's /DA, and `comb` its number of one-letter boxes."""
    width, height = size_of(widget)
    stated = re.search(r"([\d.]+)\s+Tf", style)
    size = min((stated and float(stated[1])) or _USUAL_SIZE, height / _LEADING)
    colour = re.search(r"(?:[\d.]+\s+){1,4}(?:g|rg|k)\b", style)
    operators = [colour[0] if colour else "0 g"]
    text = text.replace("\t", " ")
    if comb:
        for at, letter in enumerate(text):
            x = (at + 0.5) * width / comb - lettering.width(letter) * size / 2
            operators.append(lettering.drawn(letter, x, height / 2 - 0.35 * size, size))
        return _stream(widget, operators)
    room = width - 2 * _PADDING
    while True:
        lines = list(_wrapped(text, room / size)) if wrap else [" ".join(text.splitlines())]
        fits = len(lines) == 1 or len(lines) * size * _LEADING <= height - _PADDING
        if fits and all(lettering.width(line) * size <= room for line in lines):
            break
        size *= 0.95
        if size < _SMALLEST_SIZE:
            raise InvalidError(f"has no room for {len(text):,} characters, even in small print")
    middle = height / 2 - 0.35 * size
    top = max(middle, height - _PADDING - 0.9 * size) if wrap else middle
    for number, line in enumerate(lines):
        x = _PADDING + (room - lettering.width(line) * size) * align / 2
        operators.append(lettering.drawn(line, x, top - number * size * _LEADING, size))
    return _stream(widget, operators)


def of_tick(widget: Any) -> Any:
    width, height = size_of(widget)
    points = [f"{x * width:.2f} {y * height:.2f}" for x, y in ((0.2, 0.5), (0.4, 0.25), (0.8, 0.8))]
    return _stream(widget, ["0 G {:.2f} w {} m {} l {} l S".format(height / 8, *points)])


def _wrapped(text: str, room: float) -> Iterator[str]:
    for paragraph in text.splitlines():
        line = ""
        for word in re.findall(r"\S+\s*|\s+", paragraph):
            # A script that has no spaces breaks anywhere.
            for piece in list(word) if lettering.width(word.rstrip()) > room else [word]:
                if line and lettering.width((line + piece).rstrip()) > room:
                    yield line.rstrip()
                    line = ""
                line += piece
        yield line.rstrip()


def _look(widget: Any) -> Any:
    return widget["/MK"] if "/MK" in widget else {}  # noqa: SIM401 (`get` follows no references)


def _turn(widget: Any) -> int:
    return int(_look(widget).get("/R", 0)) % 360


def size_of(widget: Any) -> tuple[float, float]:
    left, bottom, right, top = (float(each.get_object()) for each in widget["/Rect"])
    width, height = abs(right - left), abs(top - bottom)
    return (height, width) if _turn(widget) in (90, 270) else (width, height)


def _stream(widget: Any, operators: list[str]) -> Any:
    width, height = size_of(widget)
    look, frame = _look(widget), []
    for key, paint in (("/BG", "f"), ("/BC", "S")):  # the background and the border
        if key in look and (operator := _COLOUR_OPERATORS.get(len(look[key]))):
            colour = (
                f"{' '.join(map(str, look[key]))} {operator if paint == 'f' else operator.upper()}"
            )
            frame.append(f"q {colour} .5 .5 {width - 1:.2f} {height - 1:.2f} re {paint} Q")
    stream = DecodedStreamObject()
    stream.set_data("\n".join([*frame, "/Tx BMC q", *operators, "Q EMC"]).encode())
    matrix = (*_TURNS.get(_turn(widget), (1, 0, 0, 1)), 0, 0)
    stream[NameObject("/Type")] = NameObject("/XObject")
    stream[NameObject("/Subtype")] = NameObject("/Form")
    stream[NameObject("/BBox")] = ArrayObject(map(FloatObject, (0, 0, width, height)))
    stream[NameObject("/Matrix")] = ArrayObject(map(FloatObject, matrix))
    return stream.flate_encode()
