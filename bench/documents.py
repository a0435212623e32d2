"""File Parser through the API, against the bare library and at ten times the size."""

from __future__ import annotations

import csv
import datetime
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import pypdfium2
import xlsxwriter
from python_calamine import CalamineWorkbook

from tests.support.documents import pdf

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running
from .loopback import Response, serve
from .report import Record


def _rows(count: int) -> Iterator[list[Any]]:
    """Narrow enough for a million to fit the limits on an upload and on an output."""
    yield ["id", "name", "day", "due"]
    for n in range(count):
        yield [f"{n:07}", f"N{n % 997}", datetime.date(2026, 1 + n % 12, 1 + n % 28), n % 400 / 4]


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(_rows(count))


def write_workbook(path: Path, count: int) -> None:
    settings = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, settings) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_rows(count)):
            sheet.write_row(number, 0, row)


def write_pdf(path: Path, count: int) -> None:
    """Each page has 30 lines of prose and a table of 20 rows."""
    line = "The supplier delivers the goods named below within thirty days of the order's date."
    page = [(50, 750 - 12 * n, line) for n in range(30)]
    page += [
        (50 + 120 * column, 370 - 14 * n, cell)
        for n, row in enumerate(_rows(19))
        for column, cell in enumerate(row)
    ]
    path.write_bytes(pdf(*[page] * count))


def bare_csv(path: Path) -> Any:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def bare_workbook(path: Path) -> Any:
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    header, *rows = sheet.to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def bare_pdf(path: Path) -> Any:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


CASES = {
    "csv": (100_000, write_csv, bare_csv),
    "xlsx": (100_000, write_workbook, bare_workbook),
    "pdf": (300, write_pdf, bare_pdf),
}


def _seconds(read: Callable[[Path], Any], path: Path) -> float:
    started = time.monotonic()
    read(path)
    return time.monotonic() - started


def measure(agents: Agents, path: Path, size: int, runs: int) -> Record:
    kind = path.suffix[1:]
    _, write, bare = CASES[kind]
    write(path, size)
    block = {"block_type": "file_url_parser", "label": "it", "file_url": agents.upload(path)}
    bare_s = median(_seconds(bare, path) for _ in range(runs))
    gofer_s = agents.seconds([block], runs)
    output = agents.http.get(f"/v1/runs/{agents.last}").json()["output"]["it_output"]
    if (found := output.count("\n\n") + 1 if kind == "pdf" else len(output)) != size:
        raise SystemExit(f"{path.name} gave {found:,} rows or pages of {size:,}")
    before_mb = meter.pss_mb()
    with meter.Meter() as used:  # in a run of its own, as sampling takes time from it
        agents.seconds([block], 1)
    return {
        "file": kind,
        "size": size,
        "bare_s": bare_s,
        "gofer_s": gofer_s,
        "target_s": 1.5 * bare_s + 1,
        "added_pss_mb": max(0.0, used.peak_pss_mb - before_mb),
    }


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--files", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    args = parser.parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    no_model = serve(lambda *_: Response("{}"))  # nothing here may need one
    with running(args, no_model) as driver:
        meter.idle_pss_mb()  # waits until it has finished warming up
        agents = Agents(driver)
        rows = [
            measure(
                agents, driver.context.directory / f"file.{kind}", CASES[kind][0] * scale, args.runs
            )
            for scale in args.scales
            for kind in args.files
        ]
    print(report.table(rows))
    report.emit({"documents": rows}, args.json)


if __name__ == "__main__":
    main()
