"""DOCX: the text as Word shows it, with tracked changes accepted."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from gofer_orchestrator.documents.readers.kinds import open_zip

# Fallback repeats a text box for older programs.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp")


def read() -> list[Any]:
    with open_zip() as archive:
        main = next(iter(_linked(archive, "", "officeDocument").values()))
        body = fromstring(archive.read(main))
        if not _text(body).strip() and (scans := _scans(archive, main, body)):
            return scans

        def texts(*kinds: str) -> list[str]:
            parts = (part for kind in kinds for part in _linked(archive, main, kind).values())
            return list(dict.fromkeys(_text(fromstring(archive.read(part))) for part in parts))

        sections = [*texts("header"), _text(body), *texts("footnotes", "endnotes", "footer")]
    return ["\n\n".join(filter(None, (section.strip() for section in sections)))]


def _linked(archive: zipfile.ZipFile, part: str, kind: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))[
            1:
        ]
        for link in (fromstring(archive.read(links)) if links in archive.namelist() else ())
        if link.attrib["Type"].endswith(f"/{kind}") and link.get("TargetMode") != "External"
    }


def _scans(archive: zipfile.ZipFile, main: str, body: Element) -> list[Any]:
    """A document that is only pasted pictures."""
    from gofer_orchestrator.documents.readers import pictures

    images = _linked(archive, main, "image")
    shown = [images.get(_attribute(blip, "embed"), "") for blip in body.iterfind(".//{*}blip")]
    shown = [part for part in shown if part.lower().endswith(_PICTURES)]
    pictures.check_count(len(shown))
    return [page for part in shown for page in pictures.read(archive.open(part))]


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    items = element.items() if element is not None else ()
    return next((value for key, value in items if key.endswith(f"}}{name}")), "")


def _text(element: Element) -> str:
    tag = _tag(element)
    if tag in _UNSEEN:
        return ""
    if tag == "t":
        return element.text or ""
    if tag == "tr":
        deleted = element.find("{*}trPr/{*}del") is not None
        return "" if deleted else f"| {' | '.join(_cells(element))} |\n"
    if tag == "checkBox":
        states = [*element.iterfind("{*}checked"), *element.iterfind("{*}default")]
        return "☒" if states and _attribute(states[0], "val") not in ("0", "false") else "☐"
    inner = "".join(map(_text, element))
    if tag == "p":
        return f"{'- ' * (element.find('{*}pPr/{*}numPr') is not None)}{inner}\n"
    if tag in ("footnoteReference", "endnoteReference", "footnote", "endnote"):
        is_separator = _attribute(element, "type") not in ("", "normal")
        return "" if is_separator else f"[{_attribute(element, 'id')}]{inner}"
    return _CHARACTERS.get(tag, inner)


def _cells(row: Element) -> Iterator[str]:
    """One for each column of the grid, so that merged cells shift nothing."""
    yield from [""] * int(_attribute(row.find("{*}trPr/{*}gridBefore"), "val") or 0)
    for child in row:
        if _tag(child) == "tc":
            yield " ".join(_text(child).split()).replace("|", "\\|")
            yield from [""] * (int(_attribute(child.find("{*}tcPr/{*}gridSpan"), "val") or 1) - 1)
        else:  # a content control may wrap cells
            yield from _cells(child)
