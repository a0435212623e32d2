"""PDF Fill's jobs: describing a form to the model, and filling it."""

from contextlib import suppress
from functools import cache
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits
from gofer_orchestrator.documents.readers import appearances, pdfs
from gofer_orchestrator.documents.readers import form_fields as ff
from gofer_orchestrator.documents.readers.form_fields import FormField
from gofer_orchestrator.documents.readers.pdf_editing import open_reader

_FILLED = "filled.pdf"
_NEAR_CHARS = 80


def describe() -> list[dict[str, Any]]:
    fields = [each for each in ff.fields_of(open_reader()).values() if not each.has(ff.READ_ONLY)]
    if not fields:
        raise InvalidError("has no form fields to fill: it is a flat or scanned PDF")
    if len(fields) > limits.FORM_FIELDS:
        raise InvalidError(f"has {len(fields):,} fields; the limit is {limits.FORM_FIELDS:,}")
    document = pdfs.open_pdf()
    characters = cache(lambda index: document[index].get_textpage())
    return [_described(each, characters) for each in fields]


def _described(field: FormField, characters: Any) -> dict[str, Any]:
    """Names such as f1_07 say nothing, so the words printed around a field go with it."""
    near = [
        _near(widget, characters(page))
        for widget, page in zip(field.widgets, field.pages, strict=True)
    ]
    about = {
        "name": field.name,
        "type": field.kind,
        "page": field.pages[0] + 1,
        "label": str(field.get("/TU", "")),
        "printed": near if field.kind == "radio" else near[0],
        "value": field.value,
        "max_length": int(field.get("/MaxLen", 0)),
    }
    if field.kind in ("radio", "choice"):
        about["options"] = list(field.options.values())
        about["multiple"] = field.kind == "choice" and field.has(ff.MULTIPLE)
        about["other_allowed"] = field.kind == "choice" and field.has(ff.EDITABLE)
    return {key: value for key, value in about.items() if value}


def _near(widget: Any, characters: Any) -> dict[str, str]:
    corners = [float(each.get_object()) for each in widget["/Rect"]]
    (left, right), (bottom, top) = sorted(corners[::2]), sorted(corners[1::2])

    def within(*box: float) -> str:
        return " ".join(characters.get_text_bounded(*box).split())

    found = {
        "left": within(left - 200, bottom, left, top)[-_NEAR_CHARS:],
        "above": within(left, top, right, top + 14)[:_NEAR_CHARS],
        "right": within(right, bottom, right + 120, top)[:_NEAR_CHARS],
    }
    return {side: text for side, text in found.items() if text}


def fill(values: dict[str, Any]) -> dict[str, Any]:
    writer = PdfWriter(clone_from=open_reader())
    root: Any = writer.root_object
    form, fields = ff.inherited(root, "/AcroForm", {}), ff.fields_of(writer)
    if any(_is_signed(each.get_object()) for each in ff.inherited(form, "/Fields", [])):
        raise InvalidError("is digitally signed, and filling it would break the signature")
    # Adobe's programs would show XFA's own copy of the values, and object to stale usage rights.
    form.pop("/XFA", None)
    root.pop("/Perms", None)
    # A viewer that redraws fields does so in the form's fonts, which lack most scripts.
    left_to_viewer = form.pop("/NeedAppearances", None) == True  # noqa: E712 (a BooleanObject)
    for name, field in fields.items():
        if name in values:
            _store(field, values[name])
            try:
                _draw(writer, form, field)
            except InvalidError as error:
                raise InvalidError(f"{error} (in the field {name})") from None
        elif left_to_viewer:
            with suppress(InvalidError):  # it keeps the look that it came with
                _draw(writer, form, field)
    writer.write(_FILLED)

    pdfs.open_pdf(_FILLED).close()
    found = ff.fields_of(PdfReader(_FILLED))
    for name, value in values.items():
        if found[name].value != value:
            raise InvalidError(f"did not keep the value of {name}: it reads {found[name].value!r}")
    return {"file": _FILLED, "fields": {name: found[name].value for name in values}}


def _is_signed(node: Any) -> bool:
    if not isinstance(node, dict):
        return False
    signed = node.get("/FT") == "/Sig" and "/V" in node
    return signed or any(_is_signed(kid.get_object()) for kid in node.get("/Kids", []))


def _store(field: FormField, value: Any) -> None:
    keys = {shown: key for key, shown in field.options.items()}
    stored: Any
    if field.kind == "checkbox":
        stored = NameObject(field.states[0] if value else "/Off")
    elif field.kind == "radio":
        stored = NameObject(keys.get(value, "/Off"))
    elif isinstance(value, list):
        stored = ArrayObject(TextStringObject(keys[each]) for each in value)
    else:
        stored = TextStringObject(keys.get(value, value) if field.kind == "choice" else value)
    for widget, state in zip(field.widgets, field.states, strict=True):
        owner = next(node for node in ff.lineage(widget) if "/T" in node)
        for node in (widget, owner):
            for stale in ("/V", "/RV", "/I"):
                node.pop(stale, None)
        owner[NameObject("/V")] = stored
        if isinstance(stored, NameObject):
            widget[NameObject("/AS")] = stored if state == stored else NameObject("/Off")
        elif isinstance(value, list):
            chosen = (at for at, shown in enumerate(field.options.values()) if shown in value)
            owner[NameObject("/I")] = ArrayObject(map(NumberObject, chosen))


def _has_look(widget: Any, state: str) -> bool:
    looks = ff.inherited(ff.inherited(widget, "/AP", {}), "/N", {})
    return state in looks and isinstance(looks[state], StreamObject)


def _draw(writer: PdfWriter, form: Any, field: FormField) -> None:
    for widget, state in zip(field.widgets, field.states, strict=True):
        if not all(appearances.size_of(widget)):
            continue
        look: Any
        if field.kind in ("checkbox", "radio"):
            if _has_look(widget, state):
                continue
            tick = writer._add_object(appearances.of_tick(widget))
            look = DictionaryObject({NameObject(state): tick})
        else:
            value = field.value
            text = "\n".join(value) if isinstance(value, list) else value
            drawn = appearances.of_text(
                widget,
                "*" * len(text) if field.has(ff.PASSWORD) else text,
                style=str(ff.inherited(widget, "/DA") or ff.inherited(form, "/DA", "")),
                align=int(ff.inherited(widget, "/Q", ff.inherited(form, "/Q", 0))),
                wrap=field.has(ff.MULTILINE | ff.MULTIPLE),
                comb=int(field.get("/MaxLen", 0)) if field.has(ff.COMB) else 0,
            )
            look = writer._add_object(drawn)
        widget[NameObject("/AP")] = DictionaryObject({NameObject("/N"): look})
