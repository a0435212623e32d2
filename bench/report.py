"""Turns measurements into Markdown tables and JSON."""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

Record = dict[str, Any]
_MEDIANS = ("solved_s", "cpu_s", "peak_pss_mb", "calls", "input_tokens", "images", "output_tokens")


def summarise(runs: list[Record]) -> list[Record]:
    """One row per driver and workload: medians over the runs the site verified."""
    groups: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for run in runs:
        groups[run["driver"], run["workload"]].append(run)
    rows = []
    for (driver, workload), group in groups.items():
        good = [run for run in group if run["success"]]
        row: Record = {
            "driver": driver,
            "workload": workload,
            "success": f"{len(good)}/{len(group)}",
        }
        if good:
            walls = [run["wall_s"] for run in good]
            row["wall_s"] = f"{median(walls):.2f} ({min(walls):.2f}-{max(walls):.2f})"
            known = [key for key in _MEDIANS if good[0][key] is not None]
            row |= {key: median(run[key] for run in good) for key in known}
        rows.append(row)
    return rows


def table(rows: list[Record]) -> str:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    cells = [columns, *([_cell(row.get(column, "-")) for column in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells)


def emit(results: Any, path: Path | None) -> None:
    if path:
        path.write_text(json.dumps(results, indent=1) + "\n")
    else:
        print(json.dumps(results))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if value < 100 and not value.is_integer() else f"{value:.0f}"
    return str(value)
