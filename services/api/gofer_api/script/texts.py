"""A routine's texts as expressions, with its inputs and secrets left to the time of the run."""

import re

from gofer_api.script.code import Code, call
from gofer_common.contracts.routine import Uses
from gofer_common.errors import InvalidError
from gofer_common.page_text.writing import SLOT, TODAY
from gofer_common.placeholders import MASKED, PLACEHOLDER, VERIFICATION

_GAP = re.compile(f"{SLOT.pattern}|{PLACEHOLDER.pattern}")


class Texts:
    def __init__(self, declared: list[str]) -> None:
        self.inputs: set[str] = set()
        self.environment: dict[str, str] = {}  # each variable -> the password that it replaces
        self._declared = declared

    def plain(self, text: str, uses: Uses, reader: str = "run.input") -> Code | str:
        return self._joined(text, uses, reader, secrets=False)

    def typed(self, text: str, uses: Uses, concealed: bool = False) -> tuple[Code | str, bool]:
        """And whether it is secret. A password that the goal or an input gave is one too."""
        if concealed and text and not PLACEHOLDER.search(text):
            known = {password: name for name, password in self.environment.items() if password}
            name = known.get(text, f"PASSWORD{len(known) + 1 if known else ''}")
            self.environment[name] = text
            return Code(f"os.environ[{name!r}]"), True
        secret = any(field in MASKED for _, field in PLACEHOLDER.findall(text))
        return self._joined(text, uses, "run.input", secrets=True), secret

    def input(self, name: str, formats: list[str], reader: str = "run.input") -> Code:
        if name in self._declared or not TODAY.fullmatch(name):
            self.inputs.add(name)
        return call(reader, name, *formats)

    def _joined(self, text: str, uses: Uses, reader: str, secrets: bool) -> Code | str:
        pieces: list[Code | str] = []
        position = 0
        for gap in _GAP.finditer(text):
            name, key, field = gap.groups()
            if name in uses or (key and secrets):
                value = self._secret(key, field) if key else self.input(name, uses[name], reader)
                pieces += [text[position : gap.start()], value]
                position = gap.end()
        if not pieces:
            return text
        return Code(" + ".join(repr(piece) for piece in (*pieces, text[position:]) if piece))

    def _secret(self, key: str, field: str) -> Code:
        if field == "magic_link" or key == VERIFICATION:
            what = "a sign-in link" if field == "magic_link" else "a code that is sent to someone"
            raise InvalidError(f"This routine needs {what}, which a script has no way to get.")
        name = f"{key}_{field}".upper()
        self.environment[name] = ""
        return call("one_time_code", name) if field == "totp" else Code(f"os.environ[{name!r}]")
