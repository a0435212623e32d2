"""A scripted model that does the demo's task from what it is shown."""

import re
from datetime import datetime

from tests.support.model import done

LABELS = {"number": "Invoice number", "date": "Issue date", "total": "Total"}


def day(text):
    return datetime.strptime(text, "%d %b %Y").date()


def brain(view, row_from=None):
    if '"Password"' in view.page:
        return [
            view.do("fill", "Username", text="{{login.username}}"),
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", "Sign in", repeatable=True),
        ]
    if "Download PDF" not in view.page:
        rows = re.findall(r"(INV-\d+)\W+(\d+ \w+ \d{4})", view.page)
        newest, _ = max(rows, key=lambda row: day(row[1]))
        return [view.do("click", newest, source=row_from or {"max": "Issued"})]
    if "Downloaded" not in view.history:
        return [view.do("download", "Download PDF")]
    number, issued, total = (
        re.search(rf"{label}\W+(.+)", view.page)[1] for label in LABELS.values()
    )
    data = {"number": number, "date": str(day(issued)), "total": float(total.replace(",", ""))}
    return done(f"{number}.pdf", changed=False, data=data, labels=LABELS)
