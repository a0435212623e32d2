"""Every fenced block of the manual, named as `page#number`."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)
_SITE = re.compile(r"(?<![\w@.-])(?:https://)?(?!imap\.)(?:\w+\.example(?:\.com)?|example\.com)\b")


def of_language(language):
    """They are numbered from 1, for each language of a page."""
    found = {}
    for page in PAGES:
        codes = [code for kind, code in _FENCE.findall(page.read_text()) if kind == language]
        found |= {f"{page.stem}#{number}": code for number, code in enumerate(codes, 1)}
    return found


def languages():
    return {kind for page in PAGES for kind, _ in _FENCE.findall(page.read_text())}


def filled_in(code, site, replacements=()):
    """As a reader would: with a site of their own, and their own ids."""
    for placeholder, value in dict(replacements).items():
        assert placeholder in code, placeholder
        code = code.replace(placeholder, value)
    return _SITE.sub(site.url, code)
