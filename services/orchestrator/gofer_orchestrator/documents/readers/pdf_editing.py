"""Opening a PDF to write a new one, and splitting it. The same job gives the same bytes."""

from pypdf import PdfReader, PdfWriter

from gofer_orchestrator.documents.readers import kinds, pdfs


def open_reader() -> PdfReader:
    pdfs.open_pdf().close()  # refuses what File Parser does, in the same words
    return PdfReader(kinds.SOURCE)


def split(documents: list[list[int]]) -> list[str]:
    """Each document is its pages' numbers, from 1."""
    reader, names = open_reader(), []
    for number, pages in enumerate(documents):
        writer = PdfWriter()
        writer.append(reader, pages=[page - 1 for page in pages], import_outline=False)
        names.append(f"{number}.pdf")
        writer.write(names[-1])
        if len(pdfs.open_pdf(names[-1])) != len(pages):
            raise ValueError(f"pages {pages[0]} to {pages[-1]} could not be copied")
    return names
