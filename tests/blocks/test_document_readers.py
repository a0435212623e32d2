"""Each format, in the real reader process."""

import asyncio
import datetime
import io
import json
import signal
import struct
import zipfile

import psutil
import pypdfium2
import pytest
import xlwt
from PIL import Image
from pypdf import PdfReader

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import asking, limits
from gofer_orchestrator.documents.grounding import Sources
from gofer_orchestrator.documents.readers import tables
from gofer_orchestrator.documents.workspace import Workspace
from gofer_orchestrator.exports import formats, table
from tests.support import documents as make

ROWS = [{"id": "007", "name": "Zoë, Ltd", "due": "1,50"}, {"id": "010", "name": "Bo", "due": ""}]
CLEAN = 'id,name,due\n007,"Zoë, Ltd","1,50"\n010,Bo,\n'
SEMICOLONS = "id;name;due\r\n007;Zoë, Ltd;1,50\r\n010;Bo;\r\n"


@pytest.fixture
def holding(tmp_path):
    def put(content, name="file"):
        (tmp_path / "source").write_bytes(content.encode() if isinstance(content, str) else content)
        return Workspace(tmp_path, name)

    return put


@pytest.fixture
def read(holding):
    async def parse(content, name="file", **options):
        parsed = await asking.parse(holding(content, name), **options)
        return json.loads(parsed["rows"].payload) if "rows" in parsed else parsed["pages"]

    return parse


def rewritten(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return make.archive({n: packed.read(n).replace(old, new) for n in packed.namelist()})


def in_directory(content, offset, value):
    """Overwrites a field of a ZIP's first entry."""
    at = content.index(b"PK\1\2") + offset
    return content[:at] + value + content[at + len(value) :]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and a mark": "\ufeff" + SEMICOLONS,
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "title": "Accounts, March\nExported:;2026-03-01\n\n" + SEMICOLONS,
    "empty rows and columns": "".join(f",{line},\n,,,,\n\n" for line in CLEAN.splitlines()),
    "spaces": SEMICOLONS.replace(";", " ; "),
    "old mac": CLEAN.replace("\n", "\r"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
async def test_a_csv_reads_the_same_however_it_was_saved(read, content):
    assert await read(content) == ROWS


async def test_options_settle_what_a_file_leaves_open(read):
    assert await read(CLEAN.encode("cp1252"), encoding="windows-1252") == ROWS
    assert await read("1,a\n", header_row=0) == [{"column_1": "1", "column_2": "a"}]


async def test_blank_and_repeated_headers_lose_no_column(read):
    assert await read(",2026\nNorth,5\n") == [{"column_1": "North", "2026": "5"}]
    assert await read("a,,a,a_2\n1,2,3,4\n") == [
        {"a": "1", "column_2": "2", "a_3": "3", "a_2": "4"}
    ]


HEADERS = {
    "Account,2026-01-31,2026-02-28,\nacme,paid,paid,x\nbeta,late,paid,y\n": ("Account", "acme"),
    "Account,Sum,,\nacme,5,late,call\nbeta,6,ok,mail\n": ("Account", "acme"),
    "Account:,12345\nPeriod:,March\n\nDate,Sum\n2026-03-01,5\n": ("Date", "2026-03-01"),
    "Accounts,,,\nName,Phone,Fax,Note\n" + "Ada,,,\n" * 7: ("Name", "Ada"),
    "Accounts\nName;Sum\nAda;5\nBo;6\n": ("Name", "Ada"),
    "<TICKER>,<CLOSE>\nACME,5\n": ("<TICKER>", "ACME"),
}


@pytest.mark.parametrize(("content", "first_cell"), HEADERS.items())
async def test_the_header_is_found_and_the_first_record_kept(read, content, first_cell):
    assert next(iter((await read(content))[0].items())) == first_cell


@pytest.mark.parametrize(
    ("content", "header_row", "first"),
    [
        ("Name,Home,,\nAda,Rue A,Paris,FR\nBo,Via B,Rome,IT\n", 1, ("Name", "Ada")),
        (make.workbook(S=[["Name", "Home"], ["Ada", "Rue A", "Paris", "FR"]]), 1, ("Name", "Ada")),
        ("Report,Dues\nOwner,Ada\n\nInvoice,Sum\nA1,5\nA2,6\n", 4, ("Invoice", "A1")),
        ("title\nHome | Acme\nJobs | Acme\n", 1, ("title", "Home | Acme")),
        ("name\nSmith; John\nDoe; Jane\n", 1, ("name", "Smith; John")),
        ("Betrag\n1,50\n2,75\n", 1, ("Betrag", "1,50")),
    ],
    ids=["notes", "merged", "preamble", "bars", "semicolons", "commas"],
)
async def test_an_unclear_header_is_asked_for(read, content, header_row, first):
    with pytest.raises(InvalidError, match=r"header in row 1 .* Set header_row"):
        await read(content)
    assert next(iter((await read(content, header_row=header_row))[0].items())) == first


async def test_an_export_of_one_column_reads_back(read):
    rows, file = [{"title": "Home | Acme"}, {"title": "Smith; Jo | Acme"}], io.BytesIO()
    formats._csv(table.build(rows, None), file)
    assert await read(file.getvalue()) == rows


async def test_every_format_that_shows_leading_zeros_keeps_them(read):
    shown = {
        (612345678, '0#" "##" "##" "##" "##'): "06 12 34 56 78",
        (201234567, r"\(000\)\ 000\-0000"): "(020) 123-4567",
        (501, "00000_)"): "00501",
        (42, '"INV-"00000'): "INV-00042",
        (21341234, r"[<=99999]00000;00000\-0000"): "02134-1234",
        (1234567, "000"): "1234567",
        (5, "#,##0.00"): 5,
        (5, '0" of 100"'): 5,
    }
    rows = await read(make.workbook(S=[["v"], *([cell] for cell in shown)]))
    assert [row["v"] for row in rows] == list(shown.values())


@pytest.mark.parametrize("page", ['<script>location="/in"</script>', "<h1>Sign in</h1>"])
async def test_a_web_page_is_no_csv(read, page):
    with pytest.raises(InvalidError, match="is a web page"):
        await read(page, "a.csv")


async def test_a_workbook_keeps_zeros_ids_dates_and_errors(read):
    cells = {
        "text": ("007", "007"),
        "zip": ((501, "00000"), "00501"),
        "ssn": ((12345678, "000\\-00\\-0000"), "012-34-5678"),
        "id": (424242, "1234567890123456789"),
        "day": ((datetime.date(2026, 3, 1), "dd/mm/yyyy"), "2026-03-01"),
        "at": ((datetime.datetime(2026, 3, 1, 9, 30), "d/m/yy h:mm"), "2026-03-01T09:30:00"),
        "sum": ((0.1 + 0.2, "0.00"), 0.3),
        "count": (3, 3),
        "paid": (False, False),
        "lookup": (515151, "#N/A"),
    }
    book = make.workbook(Data=[["Report"], [], list(cells), [c for c, _ in cells.values()]])
    book = rewritten(book, b"424242", b"1234567890123456789")
    book = rewritten(book, b"><v>515151", b' t="e"><v>#N/A')
    assert await read(book) == [{key: value for key, (_, value) in cells.items()}]


async def test_an_xls_keeps_zeros_and_dates(read):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Old")
    cells = [("zip", 501, "00000"), ("day", datetime.date(2026, 3, 1), "DD.MM.YYYY")]
    for column, (title, value, style) in enumerate(cells):
        sheet.write(0, column, title)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=style))
    book.save(file)
    assert await read(file.getvalue()) == [{"zip": "00501", "day": "2026-03-01"}]


async def test_a_worksheet_is_chosen_by_name_or_number(read):
    book = make.workbook(Empty=[], March=[["n", "m"], [3, 0]], April=[["n"], [4]])
    assert await read(book) == [{"n": 3, "m": 0}]
    assert await read(book, as_text=True) == ["[Sheet March]\nn,m\n3,0\n\n[Sheet April]\nn\n4\n"]
    assert await read(book, worksheet="april") == await read(book, worksheet="3") == [{"n": 4}]
    with pytest.raises(InvalidError, match=r"no worksheet 'May'\. It has: Empty, March, April"):
        await read(book, worksheet="May")


async def test_a_pdf_table_keeps_a_value_under_its_heading(read):
    by_column = [(50, 700, "Item"), (50, 680, "Rent"), (50, 660, "Pay"), (200, 700, "Debit")]
    by_column += [(200, 680, "900"), (300, 700, "Credit"), (300, 660, "2000")]
    (page,) = await read(make.pdf(by_column))
    head, rent, pay = page.splitlines()
    assert (rent.index("900"), pay.index("2000")) == (head.index("Debit"), head.index("Credit"))


async def test_only_scanned_pages_become_pictures(read):
    mixed = make.joined(
        make.pdf("Café", ""), make.picture("PDF"), user_password="", owner_password="x"
    )
    assert await read(mixed) == ["Café", "", {"picture": "page-1.jpg"}]


async def test_pictures_are_upright_and_a_tiff_has_pages(read, tmp_path):
    sideways = Image.Exif()
    sideways[0x0112] = 6
    (page,) = await read(make.picture("JPEG", (400, 300), exif=sideways))
    with Image.open(tmp_path / page["picture"]) as shown:
        assert shown.size == (300, 400)
    fax = make.picture("TIFF", save_all=True, append_images=[Image.new("1", (50, 50))])
    assert len(await read(fax)) == 2


async def test_a_docx_has_its_tables_and_header_and_no_deleted_text(read):
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    def cell(text, span=1):
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr><w:p>{run(text)}</w:p></w:tc>'

    body = f"<w:p>{run('Due: ')}<w:del>{run('9')}</w:del><w:ins>{run('10')}</w:ins></w:p><w:tbl>"
    body += f"<w:tr>{cell('a')}{cell('')}{cell('c')}</w:tr><w:tr>{cell('d', 2)}{cell('e')}</w:tr>"
    content = make.docx(f"{body}</w:tbl>", header=f"<w:p>{run('Acme')}</w:p>")
    assert await read(content) == ["Acme\n\nDue: 10\n| a |  | c |\n| d |  | e |"]


_BOOK = make.workbook(Data=[["a", "b"], [1, "=A2"]])
_ZIP = make.archive({"a.csv": CLEAN})
_FAR_CELL = rewritten(rewritten(_BOOK, b'r="B2"', b'r="XFD1048576"'), b'r="2"', b'r="1048576"')
REFUSED = {
    "is empty": b"",
    "is a web page": "<!DOCTYPE html><title>Sign in</title>",
    "is not a PDF, CSV": bytes(range(256)),
    r"not UTF-8 text \(line 2\)": CLEAN.encode("cp1252"),
    "could be separated by ',' or by ';'": "a,b;c\nd,e;f\n",
    "by ';'. Add a first line": "Name, Vorname;Betrag, EUR\nMeier, Hans;1,50\n",
    "has 3 cells in row 5, but 2": "a,b\nc,d\ne,f\ng,h\ni,j,k\n",
    "quote in row 2": 'a,b\n1,"x\n2,y\n',
    "no header: row 1 holds '17'": "17,Ann\n18,Bo\n",
    "formula in B2 that was never calculated": rewritten(_BOOK, b"</f><v>0</v>", b"</f>"),
    "Set worksheet to one of: About, Data": make.workbook(About=[["Export"]], Data=[["a", "b"]]),
    "no header: row 1 holds '18'": "18,Bo\n",
    "is damaged, or is no PDF": make.pdf("Text")[:200],
    "is damaged: ": _BOOK[:-100],
    "is encrypted": make.joined(make.pdf("Text"), user_password="secret"),
    "is encrypted. Save": in_directory(_ZIP, 8, b"\1\0"),
    "expands to 2,000,000,000 bytes": in_directory(_ZIP, 24, struct.pack("<I", 2 * 10**9)),
    "has 1,001 files": make.archive({f"{n}.csv": "a" for n in range(1001)}),
    "unsafe entry, '../a.csv'": make.archive({"..\\a.csv": "a"}),
    "too large to read": _FAR_CELL,
}


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=REFUSED)
async def test_a_refusal_names_its_cause(read, cause, content):
    with pytest.raises(InvalidError, match=cause):
        await read(content)


async def test_a_reader_is_ended_at_the_time_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "TIME_S", 0)
    before = set(psutil.Process().children())
    with pytest.raises(InvalidError, match="took more than the limit"):
        await read(CLEAN)
    assert set(psutil.Process().children()) <= before


async def test_a_reader_that_crashes_fails_only_its_job(read, monkeypatch):
    start = asyncio.create_subprocess_exec

    async def crashing(*command, **options):
        process = await start(*command, **options)
        process.send_signal(signal.SIGSEGV)
        return process

    with monkeypatch.context() as patch:
        patch.setattr(asyncio, "create_subprocess_exec", crashing)
        with pytest.raises(InvalidError, match="file stopped its reader"):
            await read(CLEAN)
    assert await read(CLEAN) == ROWS


def shown_in(path, box):
    """A part of the first page, as a viewer shows it."""
    document = pypdfium2.PdfDocument(path)
    document.init_forms()
    return document[0].render(scale=2).to_pil().convert("L").crop(box)


async def test_non_latin_text_shows_and_is_read_back(holding, tmp_path):
    space, looks = holding(make.form()), set()
    for name in ("Иван", "Пётр", "Ζωή", "שלום"):  # all four letters or fewer: boxes would be alike
        assert (await space.do("fill", values={"f1": name}))["fields"] == {"f1": name}
        shown = shown_in(tmp_path / "filled.pdf", (304, 148, 896, 180))
        assert shown.getextrema()[0] < 100
        looks.add(shown.tobytes())
    assert len(looks) == 4


async def test_a_checkbox_with_no_look_of_its_own_shows_a_tick(holding, tmp_path):
    await holding(make.form().replace(b"/On 5 0 R", b"/On << >>")).do(
        "fill", values={"agree": True}
    )
    assert shown_in(tmp_path / "filled.pdf", (304, 420, 324, 440)).getextrema()[0] < 100


async def test_a_filled_form_holds_the_values_that_other_programs_expect(holding, read, tmp_path):
    values = {
        "f1": "Ann",
        "agree": True,
        "plan": "Plus",
        "country": "Greece",
        "days": ["Mon", "Wed"],
    }
    await holding(make.form()).do("fill", values=values)
    filled = (tmp_path / "filled.pdf").read_bytes()
    stored = {
        name: each.get("/V") for name, each in PdfReader(io.BytesIO(filled)).get_fields().items()
    }
    assert stored.items() >= {"f1": "Ann", "agree": "/On", "plan": "/1", "country": "GR"}.items()
    assert stored["days"] == ["Mon", "Wed"]
    assert "f1: Ann" in (await read(filled))[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\U0010fffd", "no font .* field f1"), ("word " * 100, "no room .* field f1")],
)
async def test_text_that_would_not_show_is_refused(holding, text, cause):
    with pytest.raises(InvalidError, match=cause):
        await holding(make.form()).do("fill", values={"f1": text})


def test_a_value_may_be_reformatted_but_not_made_up():
    given = {"name": ["Ann", "Lee"], "born": "1990-03-05", "tin": "123456789", "due": -1234.5}
    sources = Sources("Sign in Oslo.", given | {"zip": "00501"})
    fair = ["LEE, Ann", "3/5/1990", "5 March 1990", "123", "45", "6789", "-1,234.50", "Oslo", ""]
    assert sources.invented(dict(enumerate(fair))) == []
    for wrong in ("Anna", "501", "12345678", "1234.5", "-123.45", "1991-03-05", "N/A"):
        assert sources.invented({"field": wrong}) == ["field"]


def test_a_lone_title_directly_above_plain_text_is_left_out():
    rows = [["Suppliers", "", ""], ["Name", "City", "Kind"], ["Alder", "York", "Freight"]]
    assert tables.records(tables.Table(rows), None) == [dict(zip(*rows[1:], strict=True))]
