"""A PDF form's fields, found from the widgets that its pages show."""

from dataclasses import dataclass, field
from typing import Any

from pypdf import PdfReader, PdfWriter

READ_ONLY, MULTILINE, PASSWORD, RADIO, PUSH_BUTTON = 1, 1 << 12, 1 << 13, 1 << 15, 1 << 16
EDITABLE, MULTIPLE, COMB = 1 << 18, 1 << 21, 1 << 24
_DEEPEST = 50


def lineage(node: Any) -> list[Any]:
    nodes = [node]
    while "/Parent" in nodes[-1] and len(nodes) < _DEEPEST:
        nodes.append(nodes[-1]["/Parent"])
    return [each for each in nodes if isinstance(each, dict)]


def inherited(node: Any, key: str, default: Any = None) -> Any:
    return next((each[key] for each in lineage(node) if key in each), default)


def on_state(widget: Any) -> str | None:
    """The name under which a button's ticked look is kept."""
    looks = inherited(inherited(widget, "/AP", {}), "/N", {})
    return next((key for key in looks if key != "/Off" and "/BBox" not in looks), None)


@dataclass
class FormField:
    name: str
    widgets: list[Any] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)  # of each widget, from 0

    def get(self, key: str, default: Any = None) -> Any:
        return inherited(self.widgets[0], key, default)

    def has(self, flag: int) -> bool:
        return bool(int(self.get("/Ff", 0)) & flag)

    @property
    def kind(self) -> str | None:
        """None for a signature or a push button."""
        if self.get("/FT") == "/Btn" and not self.has(PUSH_BUTTON):
            return "radio" if self.has(RADIO) or len(set(self.states)) > 1 else "checkbox"
        return {"/Tx": "text", "/Ch": "choice"}.get(self.get("/FT"))

    @property
    def states(self) -> list[str]:
        return [on_state(widget) or "/Yes" for widget in self.widgets]

    @property
    def options(self) -> dict[str, str]:
        """From each stored value to what a person sees."""
        listed = [each.get_object() for each in self.get("/Opt", [])]
        if self.kind == "choice":
            pairs = (each if isinstance(each, list) else [each] for each in listed)
            return {_text(pair[0]): _text(pair[-1]) for pair in pairs}
        if len(set(map(_text, listed))) == len(self.widgets):
            return dict(zip(self.states, map(_text, listed), strict=True))
        return {state: state[1:] or "On" for state in self.states}

    @property
    def value(self) -> Any:
        stored = self.get("/V", "")
        if self.kind == "text":
            return _text(stored)
        if self.kind == "choice":
            chosen = map(_text, stored if isinstance(stored, list) else [stored])
            shown = [self.options.get(each, each) for each in chosen if each]
            return shown if self.has(MULTIPLE) else next(iter(shown), "")
        ticked = any(inherited(widget, "/AS", stored) == stored for widget in self.widgets)
        if self.kind == "checkbox":
            return ticked and stored in self.states
        return self.options.get(stored, "") if ticked else ""


def _text(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    value = value.get_data() if hasattr(value, "get_data") else value
    if isinstance(value, bytes):
        return value.decode("utf-16" if value.startswith(b"\xfe\xff") else "latin-1")
    return str(value) if isinstance(value, str | int | float) else ""


def fields_of(document: PdfReader | PdfWriter) -> dict[str, FormField]:
    fields: dict[str, FormField] = {}
    for index, page in enumerate(document.pages):
        notes: Any = page.annotations
        for note in notes if isinstance(notes, list) else []:
            widget = note.get_object()
            if isinstance(widget, dict) and widget.get("/Subtype") == "/Widget":
                names = [_text(node["/T"]) for node in reversed(lineage(widget)) if "/T" in node]
                found = fields.setdefault(".".join(names), FormField(".".join(names)))
                found.widgets.append(widget)
                found.pages.append(index)
    return {name: each for name, each in fields.items() if name and each.kind}
