"""Draws the warm runs of results/latest.json as an SVG, for a light or a dark page."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import median

from .report import Record

_ROOT = Path(__file__).parent.parent
_DRIVERS = {
    "gofer": "Gofer, first run",
    "gofer_replay": "Gofer, replay",
    "browser_use": "browser-use",
    "skyvern": "Skyvern 3.0",
    "skyvern_v1": "Skyvern 1.0",
    "playwright_script": "Playwright script",
}
_PANELS = {
    "wall_s": ("Seconds", sum, ".1f"),
    "input_tokens": ("Input tokens", sum, ",.0f"),
    "cpu_s": ("CPU seconds", sum, ".1f"),
    "peak_pss_mb": ("Peak memory, MB", max, ",.0f"),
}
_LEFT, _TOP, _PANEL, _BAR, _ROW = 136, 44, 180, 112, 26
# It has its own background, as a page's theme needn't be the one that the browser prefers.
_STYLE = """
text{font:13px system-ui,sans-serif;fill:#1f2328}.title{font-weight:600}.note{fill:#59636e}
.page{fill:#fff}.gofer{fill:#0969da}.other{fill:#8c959f}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.note{fill:#9198a1}.page{fill:#0d1117}
.gofer{fill:#4493f8}.other{fill:#656c76}}
"""


def _medians(runs: list[Record], driver: str, key: str) -> list[float]:
    """One for each workload; none if the driver never succeeded on one of them."""
    groups: dict[str, list[float]] = {run["workload"]: [] for run in runs}
    for run in runs:
        if run["driver"] == driver and run["success"]:
            groups[run["workload"]].append(run[key])
    return list(map(median, groups.values())) if all(groups.values()) else []


def _text(x: float, y: float, words: str, kind: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}">{words}</text>'


def draw(results: Record) -> str:
    runs = results["runs"] + results.get("other_runs", [])
    rows = [name for name in _DRIVERS if any(run["driver"] == name for run in runs)]
    tops = {name: _TOP + _ROW * number for number, name in enumerate(rows)}
    width, height = _LEFT + _PANEL * len(_PANELS), _TOP + _ROW * len(rows) + 32
    parts = [_text(14, top + 13, _DRIVERS[name]) for name, top in tops.items()]
    for number, (key, (title, combine, style)) in enumerate(_PANELS.items()):
        left = _LEFT + _PANEL * number
        values = {name: combine(found) for name in rows if (found := _medians(runs, name, key))}
        parts.append(_text(left, _TOP - 14, title, "title"))
        for name, top in tops.items():
            length = _BAR * values.get(name, 0) / (max(values.values(), default=0) or 1)
            kind = "gofer" if name.startswith("gofer") else "other"
            size = f'x="{left}" y="{top}" width="{length:.1f}" height="17"'
            label = format(values[name], style) if name in values else "failed"
            parts += [f'<rect {size} class="{kind}"/>', _text(left + length + 5, top + 13, label)]
    workloads = ", ".join(dict.fromkeys(run["workload"] for run in runs))
    note = f"Less is better. Totals over the workloads ({workloads}), with the browser open "
    parts.append(_text(14, height - 13, note + "and a model that answers at once.", "note"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
            "<title>Time, tokens, CPU and memory of Gofer beside its peers</title>",
            f"<style>{_STYLE}</style>",
            f'<rect class="page" width="{width}" height="{height}" rx="6"/>',
            *parts,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=_ROOT / "bench/results/latest.json")
    parser.add_argument("--svg", type=Path, default=_ROOT / "docs/performance.svg")
    args = parser.parse_args()
    args.svg.write_text(draw(json.loads(args.results.read_text())))


if __name__ == "__main__":
    main()
