"""Invoices as pages show them and as data, and a brain that collects them."""

from datetime import date, timedelta

from tests.support.model import done

COLUMNS = {"id": "Invoice", "day": "Issued", "total": "Amount"}
ITEM = {
    "type": "object",
    "properties": {"id": {"type": "string"}, "total": {"type": "number"}},
    "required": list(COLUMNS),
}
SCHEMA = {"type": "array", "items": ITEM}


def invoices(count, start=0):
    """Some stand twice in a row, as true duplicates."""
    numbers = [start + n - (n % 10 == 0 and n > 0) for n in range(count)]
    return [
        {"id": f"INV-{1000 + n}", "day": str(date(2031, 1, 1) + timedelta(n)), "total": n * 7 + 0.5}
        for n in numbers
    ]


def shown(item):
    day, amount = date.fromisoformat(item["day"]), f"{item['total']:_.2f}"
    return {
        "Invoice": item["id"],
        "Issued": f"{day:%d.%m.%Y}",
        "Amount": amount.replace(".", ",").replace("_", ".") + " €",
        "Status": "Open" if day.day % 3 else "Paid",
    }


def rows(items, headings=("Invoice", "Issued", "Amount", "Status")):
    return "".join("<tr>" + "".join(f"<td>{shown(i)[h]}" for h in headings) for i in items)


def table(items, headings=("Invoice", "Issued", "Amount", "Status")):
    head = "".join(f"<th>{heading}" for heading in headings)
    return f"<table><thead><tr>{head}<tbody>{rows(items, headings)}</table>"


def collector(like, columns=COLUMNS, collect=None, source="task", **each):
    def brain(view):
        if "(gathered list" not in view.page:
            return [{"do": "collect", **(collect or {})}]
        data = {"$each": columns, "like": like, **each}
        return done(like["id"], changed=False, data=data, source=source)

    return brain
