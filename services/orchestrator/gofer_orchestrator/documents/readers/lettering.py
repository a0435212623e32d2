"""Text as outlines, which look the same in every viewer whatever fonts a form came with."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import uharfbuzz as hb

from gofer_common.errors import InvalidError

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
)
_PREFERRED = ("liberationsans-regular", "arial", "dejavusans", "notosans-regular")
_STYLED = re.compile("bold|italic|oblique|light|thin|black|mono|serif|condensed|narrow")
_NO_OUTLINES = re.compile("emoji|lastresort")
_NUMBER = re.compile(r"[+$€£#]?\d+([-.,:/]\d+)*%?")
_EM = 1000


@cache
def _font_files() -> list[Path]:
    def rank(path: Path) -> tuple[int, bool, str]:
        stem = path.stem.lower()
        return (*_PREFERRED, stem).index(stem), bool(_STYLED.search(stem)), stem

    found = (path for folder in _FOLDERS for path in Path(folder).expanduser().rglob("*.[ot]t[fc]"))
    return sorted((path for path in found if not _NO_OUTLINES.search(path.stem.lower())), key=rank)


@cache
def _font(path: Path) -> Any:
    font = hb.Font(hb.Face(hb.Blob.from_file_path(str(path))))
    font.scale = (_EM, _EM)
    return font


@cache
def _font_for(character: str) -> Path:
    for path in _font_files():
        if _font(path).get_nominal_glyph(ord(character)):
            return path
    raise InvalidError(
        f"can't show {character!r} (U+{ord(character):04X}): no font on Gofer's machine has it. "
        "Install one, such as fonts-noto-core or fonts-noto-cjk"
    )


def _fonts(text: str) -> list[Path]:
    """An accent or a joiner stays in its letter's font, so that the two are shaped together."""
    fonts: list[Path] = []
    for character in text:
        category = unicodedata.category(character)
        if category == "Cf":
            fonts.append(fonts[-1] if fonts else _font_for(" "))
        elif fonts and category[0] == "M" and _font(fonts[-1]).get_nominal_glyph(ord(character)):
            fonts.append(fonts[-1])
        else:
            fonts.append(_font_for(character))
    return fonts


def _levels(text: str) -> list[int]:
    """Odd where the text runs from the right: Unicode's rules, without explicit embeddings."""
    strong = [{"L": "L", "R": "R", "AL": "R"}.get(unicodedata.bidirectional(c), " ") for c in text]
    base = next((side for side in strong if side != " "), "L")
    for number in _NUMBER.finditer(text):
        before = (base + "".join(strong[: number.start()])).rstrip()[-1]
        strong[slice(*number.span())] = ("L" if before == "L" else "N") * len(number[0])
    sides = re.sub(r"(?<=[RN]) +(?=[RN])", lambda gap: "R" * len(gap[0]), "".join(strong))
    sides = re.sub(r"(?<=L) +(?=L)", lambda gap: "L" * len(gap[0]), sides).replace(" ", base)
    return [{"R": 1, "N": 2, "L": 2 * (base == "R")}[side] for side in sides]


def _turned(runs: list[tuple[int, Path, str]], level: int) -> list[tuple[int, Path, str]]:
    stretches = groupby(runs, lambda run: run[0] >= level)
    return [run for turn, some in stretches for run in list(some)[:: -1 if turn else 1]]


@cache
def _shaped(text: str) -> tuple[list[tuple[Path, int, int, int]], int]:
    """Each glyph with its font and place, from left to right, and the width of them all."""
    keys = list(zip(_levels(text), _fonts(text), strict=True))
    runs = [
        (*key, "".join(text[at] for at in indexes))
        for key, indexes in groupby(range(len(text)), keys.__getitem__)
    ]
    runs = _turned(_turned(runs, 2), 1)
    glyphs, x = [], 0
    for level, path, run in runs:
        buffer = hb.Buffer()
        buffer.add_str(run)
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if level % 2 else "ltr"
        hb.shape(_font(path), buffer)
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            glyphs.append((path, glyph.codepoint, x + place.x_offset, place.y_offset))
            x += place.x_advance
    return glyphs, x


def width(text: str) -> float:
    """At a size of 1."""
    return _shaped(text)[1] / _EM


def drawn(text: str, x: float, y: float, size: float) -> str:
    """PDF operators that paint one line, from the left end of its baseline."""
    glyphs = (
        f"q 1 0 0 1 {dx} {dy} cm {outline} f Q"
        for path, glyph, dx, dy in _shaped(text)[0]
        if (outline := _outline(path, glyph))
    )
    return f"q {size / _EM:.5f} 0 0 {size / _EM:.5f} {x:.2f} {y:.2f} cm {' '.join(glyphs)} Q"


@cache
def _outline(path: Path, glyph: int) -> str:
    steps: list[str] = []

    def step(operator: str) -> Any:
        return lambda *point: steps.append(" ".join([*(f"{n:.0f}" for n in point[:-1]), operator]))

    pen = hb.DrawFuncs()  # with no function for quadratic curves, they arrive as cubic ones
    pen.set_move_to_func(step("m"))
    pen.set_line_to_func(step("l"))
    pen.set_cubic_to_func(step("c"))
    pen.set_close_path_func(step("h"))
    _font(path).draw_glyph(glyph, pen, None)
    return " ".join(steps)
