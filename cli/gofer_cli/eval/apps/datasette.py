"""Jobs in Datasette, on a table of 1,200 parts."""

import csv
from pathlib import Path

from gofer_cli.eval.apps.job import App, Job, Records, list_of, rows
from gofer_cli.eval.suite import Ended


def _records(folder: Path) -> Records:
    return {part["sku"]: part for part in rows(folder / "stock.db", "select * from parts")}


def _dearest_pumps(parts: Records) -> list[str]:
    pumps = [
        sku
        for sku, part in parts.items()
        if (part["kind"], part["depot"]) == ("pump", "Lyon") and part["quantity"] >= 10
    ]
    return sorted(pumps, key=lambda sku: -parts[sku]["price"])[:3]


def _exported(ended: Ended) -> list[list[str]]:
    texts = [path.read_text(errors="replace") for path in ended.downloads]
    return [sorted(row.get("sku") or "" for row in csv.DictReader(t.splitlines())) for t in texts]


APP = App(
    "datasette",
    "/-/login",
    _records,
    {
        "filter": Job(
            "In the stock database, find the three most expensive parts of the kind pump at the "
            "Lyon depot with a quantity of at least 10. Give their SKUs, the most expensive first.",
            schema=list_of("skus"),
            wanted=_dearest_pumps,
            given=lambda ended: (ended.run.output or {}).get("skus"),
        ),
        "export": Job(
            "From the stock database, download one CSV file of all the parts at the Porto depot "
            "with a quantity under 20.",
            wanted=lambda parts: [
                sorted(s for s, p in parts.items() if p["depot"] == "Porto" and p["quantity"] < 20)
            ],
            given=_exported,
        ),
    },
)
