"""A goal in two forms: as the model reads it, and with a slot in place of each input."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gofer_common.page_text.writing import TODAY
from gofer_orchestrator import templates
from gofer_orchestrator.variables import Login, Variables

_MAX_INPUTS = 200
_EXPRESSION = re.compile(r"\{\{(.*?)\}\}", re.S)
_SECRET = re.compile(r"\{\{\w+\.\w+\}\}")


class Wording:
    def __init__(self) -> None:
        self.inputs: dict[str, str] = {}
        self._texts: list[str] = []
        self._skeletons: list[str] = []

    @property
    def text(self) -> str:
        return "\n".join(self._texts)

    @property
    def skeleton(self) -> str:
        return "\n".join(self._skeletons)

    def add_text(self, text: str) -> None:
        self._texts.append(text)
        self._skeletons.append(text)

    async def add_template(self, variables: Variables, source: str) -> None:
        pieces = templates.pieces(source, await variables.load(templates.names(source), True))
        # With `{% ... %}`, the values no longer line up with the expressions.
        names = iter([] if "{%" in source or "{#" in source else _EXPRESSION.findall(source))
        skeleton = []
        for value, text, is_literal in pieces:
            name = "" if is_literal else next(names, "value")
            is_secret = isinstance(value, Login) or _SECRET.fullmatch(text)
            given = value if isinstance(value, dict | list) else text
            skeleton.append(text if is_literal or is_secret else self._slots(name, given))
        self._texts.append("".join(text for _, text, _ in pieces))
        self._skeletons.append("".join(skeleton))

    def add_values(self, values: dict[str, Any]) -> None:
        self._texts.append(f"Inputs: {json.dumps(values, ensure_ascii=False)}")
        slots = (self._slots(name, value) for name, value in values.items())
        self._skeletons.append(f"Inputs: {' '.join(slots)}")

    def _slots(self, expression: str, value: Any) -> str:
        """A value that is too large for slots stays in the wording, and so in the routine's key."""
        leaves = list(_leaves(expression, value))
        if len(self.inputs) + len(leaves) > _MAX_INPUTS:
            return json.dumps(value, ensure_ascii=False, default=str)
        return " ".join(f"${{{self._name(path, text)}}}" for path, text in leaves)

    def _name(self, path: str, text: str) -> str:
        base = re.sub(r"[^\w.]+", "_", path).strip("_.")[:60] or "value"
        name, number = base, 1
        reserved = base in ("task", "page", "date", "value") or TODAY.fullmatch(base)
        while (reserved and number == 1) or (
            name in self.inputs and (base == "value" or self.inputs[name] != text)
        ):
            name, number = f"{base}{number}", number + 1
        self.inputs[name] = text
        return name


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path.strip()}.{key}", member)
    else:
        yield path, value if isinstance(value, str) else "" if value is None else json.dumps(value)
