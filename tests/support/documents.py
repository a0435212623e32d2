"""Small documents, made in memory."""

import io
import zipfile

import xlsxwriter
from PIL import Image
from pypdf import PdfWriter

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_FONT = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
_RESOURCES = f"/Resources << /Font << /F {_FONT} >> >> /MediaBox [0 0 612 792]"


def _written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _assembled(objects):
    content, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(f"{len(content):010} 00000 n \n")
        content += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(content)}\n%%EOF\n"
    return (content + table + trailer).encode("cp1252")


def _stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"


def _printed(page):
    if isinstance(page, str):
        page = [(50, 750 - 12 * at, line) for at, line in enumerate(page.splitlines())]
    return _stream("\n".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in page))


def pdf(*pages):
    """A page is its text, or a list of (x, y, text)."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects += [f"<< /Type /Page /Parent 2 0 R {_RESOURCES} {contents} >>", _printed(page)]
    return _assembled(objects)


def form():
    """One field of each kind. `f1` is at [150 700 450 720], after the words "Full name"."""

    def widget(y, entries, width=300, height=20, x=150):
        return f"<< /Subtype /Widget /F 4 /Rect [{x} {y} {x + width} {y + height}] {entries} >>"

    def button(x, y, state, entries):
        return widget(y, f"/AS /Off /AP << /N << /{state} 5 0 R >> >> {entries}", 14, 14, x)

    widgets = [
        widget(700, "/FT /Tx /T (f1) /MK << /BC [0] >>"),
        widget(670, f"/FT /Tx /T (zip) /MaxLen 5 /Ff {1 << 24}", 100),
        widget(600, f"/FT /Tx /T (notes) /Ff {1 << 12}", height=60),
        button(150, 570, "On", "/FT /Btn /T (agree)"),
        widget(510, f"/FT /Ch /T (country) /Ff {1 << 17} /Opt [[(DE) (Germany)] [(GR) (Greece)]]"),
        widget(460, f"/FT /Ch /T (days) /Ff {1 << 21} /Opt [(Mon) (Tue) (Wed)]", height=40),
        widget(430, "/FT /Tx /T (office) /Ff 1 /V (Internal)"),
        button(150, 540, "0", "/Parent 6 0 R"),
        button(250, 540, "1", "/Parent 6 0 R"),
    ]
    refs = [f"{7 + at} 0 R" for at in range(len(widgets))]
    fields = f"/Fields [6 0 R {' '.join(refs[:-2])}] /DA (/F 0 Tf 0 g) /NeedAppearances true"
    annotations = f"/Annots [{' '.join(refs)}]"
    radio = f"/FT /Btn /T (plan) /Ff {1 << 15} /Opt [(Basic) (Plus)]"
    return _assembled(
        [
            f"<< /Type /Catalog /Pages 2 0 R /AcroForm << {fields} >> >>",
            "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 2 0 R {_RESOURCES} /Contents 4 0 R {annotations} >>",
            _printed([(50, 706, "Full name")]),
            _stream("0 g 3 3 8 8 re f", "/Subtype /Form /BBox [0 0 14 14]"),
            f"<< {radio} /Kids [{' '.join(refs[-2:])}] >>",
            *widgets,
        ]
    )


def joined(*pdfs, **encryption):
    writer = PdfWriter()
    for each in pdfs:
        writer.append(io.BytesIO(each))
    if encryption:
        writer.encrypt(algorithm="AES-256", **encryption)
    return _written(writer.write)


def picture(kind="PNG", size=(300, 400), **options):
    return _written(lambda file: Image.new("RGB", size, "gray").save(file, kind, **options))


def workbook(**sheets):
    """A sheet is its rows, in which a cell may be (value, number format)."""

    def write(file):
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for y, row in enumerate(rows):
                    for x, cell in enumerate(row):
                        value, *style = cell if isinstance(cell, tuple) else (cell,)
                        sheet.write(
                            y, x, value, *(book.add_format({"num_format": s}) for s in style)
                        )

    return _written(write)


def archive(entries):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in entries.items():
                packed.writestr(name, content)

    return _written(write)


def docx(body, header=""):
    def links(kind, target):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        link = f'<Relationship Id="r" Type="{kinds}/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    return archive(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": links("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": links("header", "header1.xml"),
            "word/document.xml": f"<w:document {_W}><w:body>{body}</w:body></w:document>",
            "word/header1.xml": f"<w:hdr {_W}>{header}</w:hdr>",
        }
    )
