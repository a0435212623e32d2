"""A PDF's pages: their text, or a picture where they have none."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits
from gofer_orchestrator.documents.readers import kinds, pdf_layout

_STAMP_CHARS = 200  # a scanner or a fax adds no more text than this
_DRAWN_LETTERS = 20
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def open_pdf(path: Any = kinds.SOURCE) -> Any:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidError(kinds.ENCRYPTED) from None
        raise InvalidError("is damaged, or is no PDF") from None
    if len(document) > limits.PAGES:
        raise InvalidError(f"has {len(document):,} pages; the limit is {limits.PAGES:,}")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise InvalidError("is an XFA form, which only Adobe's programs show. Print it to a PDF")
    document.init_forms()
    return document


def read() -> list[Any]:
    document, pages = open_pdf(), []
    for index in range(len(document)):
        with closing(document[index]) as page:
            text = pdf_layout.text_of(page)
            entries = "".join(f"\n{line}" for line in dict.fromkeys(_entries(document, page)))
            pages.append(None if _is_scan(page, text) else text + entries)
    scans = [index for index, text in enumerate(pages) if text is None]
    return _with_pictures(document, pages, scans) if scans else pages


def _with_pictures(document: Any, pages: list[Any], scans: list[int]) -> list[Any]:
    from gofer_orchestrator.documents.readers import pictures

    pictures.check_count(len(scans))
    for index in scans:
        with closing(document[index]) as page:
            width, height = page.get_size()
            scale = pictures.LONGEST_SIDE / max(width, min(height, 1.5 * width), height / 3.5)
            pages[index] = pictures.page(page.render(scale=scale).to_pil())
    return pages


def _is_scan(page: Any, text: str) -> bool:
    letters = "".join(text.split())
    if len(_UNMAPPED.findall(letters)) * 3 > len(letters):  # its fonts don't say what they draw
        return True
    if len(letters) > _STAMP_CHARS:
        return False
    objects = list(page.get_objects())
    images = [each for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not letters:
        return bool(images) or len(objects) >= _DRAWN_LETTERS
    return bool(sum(map(_area, images)) * 3 >= page.get_width() * page.get_height())


def _area(image: Any) -> float:
    """An image is a unit square, scaled by its own matrix and by each of its containers'."""
    area = 1.0
    while image is not None:
        matrix = image.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        image = image.container
    return area


def _entries(document: Any, page: Any) -> Iterator[str]:
    """What was filled in or typed onto the page, which is no part of its text."""
    form = document.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        if kind == raw.FPDF_ANNOT_FREETEXT:
            yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
            label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
            if value:
                yield f"{label or _string(raw.FPDFAnnot_GetFormFieldName, form, note)}: {value}"
        raw.FPDFPage_CloseAnnot(note)


def _string(get: Any, *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", errors="replace")
