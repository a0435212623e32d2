"""A message from a mailbox, as a block's output shows it."""

from collections.abc import Iterator
from email import headerregistry, message_from_bytes, policy
from email.utils import getaddresses
from typing import Any

from gofer_common.mail import markup
from gofer_common.mail.imap import MAX_MESSAGE_BYTES, Listed

# Other headers are read as text: Python's parsers of addresses and ids raise on some real mail.
_HEADERS: Any = headerregistry.HeaderRegistry(use_default_map=False)
_HEADERS.map_to_type("content-type", headerregistry.ContentTypeHeader)
_HEADERS.map_to_type("content-disposition", headerregistry.ContentDispositionHeader)
_POLICY = policy.default.clone(header_factory=_HEADERS)


def describe(listed: Listed, raw: bytes) -> dict[str, Any]:
    email: dict[str, Any] = {"id": str(listed.uid), "date": listed.received.isoformat()}
    email |= dict.fromkeys(("message_id", "subject", "from_name", "from_email", "body"), "")
    email |= {"to": [], "cc": [], "attachments": [], "note": None}
    try:
        message = message_from_bytes(raw, policy=_POLICY)
        email["from_name"], email["from_email"] = next(iter(_people(message, "from")), ("", ""))
        email |= {key: [address for _, address in _people(message, key)] for key in ("to", "cc")}
        email["subject"] = str(message.get("subject", "")).strip()
        email["message_id"] = str(message.get("message-id", "")).strip()
        if listed.size > MAX_MESSAGE_BYTES:
            note = f"It is over {MAX_MESSAGE_BYTES:,} bytes, so only its headers were read."
            return email | {"note": note}
        email["body"] = _body(message)
        email["attachments"] = [
            {"filename": name, "content_type": kind, "file_size": len(content)}
            for name, kind, content in _files(message)
        ]
    except Exception:  # anyone can send a damaged message, and the parser raises all kinds
        email["note"] = "It is damaged, and could not be read in full."
    return email


def attachments(raw: bytes) -> list[tuple[str, str, bytes]]:
    """Each one's name, type and content."""
    return list(_files(message_from_bytes(raw, policy=_POLICY)))


def _people(message: Any, header: str) -> list[tuple[str, str]]:
    """Names are decoded after the split, since they may hold commas."""
    written = [value for name, value in message.raw_items() if name.lower() == header]
    return [
        (str(_HEADERS("name", name)), str(_HEADERS("address", address)))
        for name, address in getaddresses(written)
        if address
    ]


def _body(message: Any) -> str:
    for subtype in ("plain", "html"):
        if (part := message.get_body((subtype,))) is not None:
            content = part.get_payload(decode=True)
            try:
                text = str(content.decode(part.get_content_charset("utf-8"), "replace"))
            except LookupError:
                text = content.decode(errors="replace")
            text = markup.as_text(text) if subtype == "html" else text.replace("\r\n", "\n")
            if text.strip():
                return text.strip()
    return ""


def _files(part: Any) -> Iterator[tuple[str, str, bytes]]:
    kind = part.get_content_type()
    if kind == "message/rfc822":
        yield part.get_filename("message.eml"), kind, part.get_payload(0).as_bytes()
    elif part.is_multipart():
        for each in part.get_payload():
            yield from _files(each)
    elif part.get_filename() or part.is_attachment():
        yield part.get_filename("attachment"), kind, part.get_payload(decode=True)
