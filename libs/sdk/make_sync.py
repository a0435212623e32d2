"""Writes `gofer/sync` from `gofer/aio`, so that editors and type checkers see both as plain code.

Run by `make sdk`. With `--check` it only says whether that is needed.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = Path(__file__).resolve().parent / "gofer"
HEADER = "# Generated from gofer/aio/{} by `make sdk`. Do not edit.\n"
REWRITES = {
    r"\basync (?=def |for |with )|\bawait ": "",
    r"\bAsync(?=[A-Z])": "",
    r"\ba(?=(?:close|closing|read|next|iter_text|iter_bytes)\b)": "",
    r"\basync(?=contextmanager\b)": "",
    r"\basync(?=_api\b|_playwright\b)": "sync",
    r"(?<=\bpush)_async(?=_callback\b)|(?<=\benter)_async(?=_context\b)": "",
    r"\bpush_(?=callback\b)": "",
    r"__a(?=(?:enter|exit|iter|next)__)": "__",
    r"\basyncio(?=\.sleep\b)|(?<=^import )asyncio$": "time",
    r"\bgofer\.aio\b": "gofer.sync",
}


def generate() -> dict[str, str]:
    with TemporaryDirectory() as folder:
        for source in (PACKAGE / "aio").glob("*.py"):
            text = "" if source.name == "__init__.py" else source.read_text()
            for pattern, replacement in REWRITES.items():
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
            Path(folder, source.name).write_text(HEADER.format(source.name) + text)
        for command in (
            ["check", "--fix-only", "--unsafe-fixes", "--select", "I,C4,F401,UP034"],
            ["format"],
        ):
            ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--no-cache"]
            ruff += ["--config", "pyproject.toml", folder]
            subprocess.run(ruff, check=True, cwd=PACKAGE.parents[2])
        return {file.name: file.read_text() for file in Path(folder).glob("*.py")}


def main() -> None:
    wanted, target = generate(), PACKAGE / "sync"
    present = {file.name: file.read_text() for file in target.glob("*.py")}
    stale = sorted({name for name, _ in wanted.items() ^ present.items()})
    if stale and "--check" in sys.argv:
        sys.exit(f"gofer/sync is out of date ({', '.join(stale)}). Edit gofer/aio; run `make sdk`.")
    for name in stale:
        if name in wanted:
            (target / name).write_text(wanted[name])
        else:
            (target / name).unlink()


if __name__ == "__main__":
    main()
