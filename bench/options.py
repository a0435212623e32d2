"""Command-line options common to the kit's commands."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from gofer_common.chromium import find_chromium


def parser(description: str | None) -> argparse.ArgumentParser:
    chromium = os.environ.get("BENCH_CHROMIUM") or find_chromium(headed=False)
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "--chromium", default=chromium, required=not chromium, help="browser binary"
    )
    result.add_argument("--runs", type=int, default=3)
    result.add_argument("--seed", type=int, default=1)
    result.add_argument("--timeout", type=float, default=300, help="seconds allowed per task")
    result.add_argument("--json", type=Path, help="write the JSON here instead of printing it")
    result.add_argument("--keep", type=Path, help="new directory for logs and model transcripts")
    return result
