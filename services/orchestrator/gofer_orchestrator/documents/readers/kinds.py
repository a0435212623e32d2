"""What a file is, by its content."""

import re
import zipfile
from pathlib import Path

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits

SOURCE = Path("source")
ENCRYPTED = "is encrypted. Save a copy without the password"

_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|RIFF....WEBP|BM....\0\0\0\0|....ftypavif",
    re.DOTALL,
)
# A header such as `<TICKER>,<DATE>` or `<title>,<link>` is no markup.
_MARKUP = re.compile(
    r"\s*<([!?][a-z-]|(html|head|body|table|meta|script|style|div|form)\b(?!>[,;|])"
    r"|[a-z][\w:-]*(\s+[\w:-]+\s*=|\s*/>|>[ \r\n]*<[a-z]|>[^<]*</)|(br|hr|p)>(?![,;|\t]))",
    re.IGNORECASE,
)
_OTHER_TEXT = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{\["]|\{\\rtf)')
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "csv",
    ".pdf": "pdf",
    ".docx": "docx",
    ".zip": "zip",
    ".png": "image",
    ".jpg": "image",
}
_KNOWN = "a PDF, CSV, TSV, Excel, image, DOCX or ZIP file"


def detect(name: str, declared: str) -> str:
    """The content decides. `declared` and the name only say what to make of plain text."""
    with SOURCE.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise InvalidError("is empty")
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip" if declared == "zip" else _of_zip()
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _of_old_office()
    if _PICTURE.match(head):
        return "image"
    if re.search(rb"(?m)^\W*%PDF-\d", head[:1024]):
        return "pdf"
    if _MARKUP.match(head.decode("utf-16" if head[:2] in _UTF16_MARKS else "utf-8-sig", "replace")):
        raise InvalidError(f"is a web page or XML, not {_KNOWN}")
    expected = _SUFFIXES.get(Path(name).suffix.lower()) if declared == "auto_detect" else declared
    if expected not in (None, "csv", "excel"):
        raise InvalidError(f"is damaged, or is no {expected} file")
    is_binary = _BINARY.search(head) and not head.startswith(_UTF16_MARKS)
    if expected != "csv" and (is_binary or _OTHER_TEXT.match(head)):
        raise InvalidError(f"is not {_KNOWN}")
    return "csv"


def open_zip() -> zipfile.ZipFile:
    """No entry is read past its stated size, so the sum of them is a true limit."""
    archive = zipfile.ZipFile(SOURCE)
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise InvalidError(ENCRYPTED)
    if (size := sum(entry.file_size for entry in archive.infolist())) > limits.EXPANDED_BYTES:
        raise InvalidError(f"expands to {size:,} bytes; the limit is {limits.EXPANDED_BYTES:,}")
    return archive


def _of_zip() -> str:
    with open_zip() as archive:
        names = {name.lower().replace("\\", "/") for name in archive.namelist()}
        opendocument = archive.read("mimetype") if "mimetype" in names else b""
    if names & {"xl/workbook.xml", "xl/workbook.bin"} or b"spreadsheet" in opendocument:
        return "excel"
    if "[content_types].xml" in names and any(name.startswith("word/") for name in names):
        return "docx"
    if "[content_types].xml" in names or b"opendocument" in opendocument:
        raise InvalidError("is an office file that Gofer can't read. Save it as PDF, DOCX or XLSX")
    return "zip"


def _of_old_office() -> str:
    content = SOURCE.read_bytes()

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in content

    if has("EncryptedPackage"):
        raise InvalidError(ENCRYPTED)
    if has("WordDocument") and not has("Workbook"):
        raise InvalidError("is in Word's old .doc format. Save it as DOCX or PDF")
    return "excel"
