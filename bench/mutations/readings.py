"""Jobs that return data."""

from __future__ import annotations

from typing import Any

from .markup import Job, Values, facts, gives, key, link, move, reads, row, table

_TERMS = '<div class="fact"{}><dt says="">{}</dt><dd>{}</dd></div>'
_CELLS = '<tr{}><th says="">{}</th><td>{}</td></tr>'
_LINES = '<p class="line"{}><span says="">{}</span>: {}</p>'
_COLUMNS = {"id": "Invoice", "day": "Issued", "total": "Amount"}


def _record(v: Values, goal: str, outer: str, layout: str) -> Job:
    [day], total, town = v.days(1), v.amount(), v.town()
    shown = {"Branch": town, "Due": f"{day:%d %B %Y}", "Total": f"${total:,.2f}"}
    data = {"branch": town, "due": str(day), "total": total}
    page = facts(outer, layout, shown | {"Tax": f"${v.amount():,.2f}"}, list(shown))
    ending = reads(data, town, labels={name: name.title() for name in data})
    return Job(goal, {}, {"/": page}, [], data=data, ending=ending)


def terms(v: Values) -> Job:
    return _record(v, "Read the statement", "dl", _TERMS)


def label_cells(v: Values) -> Job:
    return _record(v, "Read the summary", "table", _CELLS)


def sentences(v: Values) -> Job:
    return _record(v, "Read the letter", "div", _LINES)


def details(v: Values) -> Job:
    job, firms = _record(v, "Read the account of {{ firm }}", "dl", _TERMS), v.firms()
    firm = v.choice(firms)
    rows = [row([f, v.code(), link("View", f"/one?id={f}", f == firm)], f == firm) for f in firms]
    job.screens = {"/": table(["Client", "Number", "More"], rows), "/one": job.screens["/"]}
    job.inputs, job.sends = {"firm": firm}, [{"id": firm}]
    job.moves = [move("click", "View", "firm", firm)]
    return job


def one_cell(v: Values) -> Job:
    prices = {firm: v.amount() for firm in v.firms()}
    firm = v.choice(list(prices))
    rows = [row([f, f"${p:,.2f}", f"${v.amount():,.2f}"], f == firm) for f, p in prices.items()]
    data = {"price": prices[firm]}
    return Job(
        "Return the price of {{ firm }}",
        {"firm": firm},
        {"/": table(["Share", "Price", "High"], rows, ["Share", "Price"])},
        [],
        data=data,
        ending=reads(data, firm, "firm", labels={"price": "Price"}, where={"Share": firm}),
    )


def _invoices(v: Values, count: int) -> tuple[str, dict[str, Any]]:
    """A table, and its first item."""
    rows, items = [], []
    for day in v.days(count):
        items.append(item := {"id": v.code("INV-"), "day": str(day), "total": v.amount()})
        cells = [item["id"], f"{day:%d.%m.%Y}", f"€{item['total']:,.2f}", f"€{v.amount():,.2f}"]
        rows.append(row(cells, marks=gives(item)))
    return table([*_COLUMNS.values(), "Paid"], rows, list(_COLUMNS.values())), items[0]


def _listing(goal: str, screens: dict[str, str], columns: Any, like: dict[str, Any]) -> Job:
    ending = reads({"$each": columns, "like": like}, next(iter(like.values())))
    return Job(goal, {}, screens, [{"do": "collect"}], data=list, ending=ending)


def whole_table(v: Values) -> Job:
    page, first = _invoices(v, v.randrange(4, 10))
    return _listing("List the invoices", {"/": page}, _COLUMNS, first)


def paged_table(v: Values) -> Job:
    (page, first), (rest, _) = _invoices(v, 6), _invoices(v, v.randrange(2, 6))
    screens = {"/": f'{page}<p><a href="?page=2">Next</a></p>', "/?page=2": rest}
    return _listing("List the invoices of all pages", screens, _COLUMNS, first)


def products(v: Values) -> Job:
    items = [{"name": f, "price": v.amount(), "from": v.town()} for f in v.firms(v.randrange(4, 8))]
    cards = "".join(
        f"""<article class="product"{gives(item)}><h3 class="name">{item["name"]}</h3>
        <p class="price">${item["price"]:,.2f}</p>
        <p class="origin"{key("part")}><b says="">Origin:</b> {item["from"]}</p>
        <p class="depot"><b>Depot:</b> {v.town()}</p></article>"""
        for item in items
    )
    screens = {"/": f'<div class="shelf" shuffle="rows">{cards}</div>'}
    columns = {"name": "heading", "price": "number", "from": "Origin"}
    return _listing("List the products", screens, columns, items[0])


JOBS = (terms, label_cells, sentences, details, one_cell, whole_table, paged_table, products)
