"""Text that a spreadsheet must not take for a formula."""

import re

NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?", re.A)
_FORMULA_STARTS = ("=", "+", "-", "@")


def defused(text: str) -> str:
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
