"""Jobs that act on one of many rows or cards."""

from __future__ import annotations

from .markup import Job, Values, actions, button, entry, form, key, link, move, row, table


def _one_of(v: Values, count: int = 5) -> tuple[list[str], str]:
    firms = v.firms(count)
    return firms, v.choice(firms)


def _pressing(goal: str, firm: str, page: str, name: str) -> Job:
    moves = [move("click", name, "firm", firm)]
    return Job(goal, {"firm": firm}, {"/": page}, moves, [{"do": f"{name} {firm}"}])


def row_button(v: Values) -> Job:
    firms, firm = _one_of(v)
    rows = [row([f, v.town(), actions(f, f == firm, "Renew", "Delete")], f == firm) for f in firms]
    page = table(["Customer", "Town", "Actions"], rows, ["Customer"])
    return _pressing("Renew the contract of {{ firm }}", firm, page, "Renew")


def _cards(v: Values, firms: list[str], firm: str, name: str) -> str:
    cards = "".join(
        f"""<div class="card"{key("item", f == firm)}><h3 class="title" says="">{f}</h3>
        <p class="place">{v.town()}</p>{actions(f, f == firm, name, "Hide")}</div>"""
        for f in firms
    )
    return f'<div class="cards" shuffle="rows">{cards}</div>'


def cards(v: Values) -> Job:
    firms, firm = _one_of(v)
    return _pressing("Follow {{ firm }}", firm, _cards(v, firms, firm, "Follow"), "Follow")


def few_cards(v: Values) -> Job:
    firms, firm = _one_of(v, v.choice((1, 2)))
    page = _cards(v, firms, firm, "Approve")
    return _pressing("Approve the request of {{ firm }}", firm, page, "Approve")


def icons(v: Values) -> Job:
    """No form and no new page: a request from a script, and a message."""
    firms, firm = _one_of(v)
    send = """fetch('/sent', {method: 'POST', body: 'do=' + this.value})
        .then(() => document.querySelector('output').textContent = 'All done')"""

    def icon(name: str, sign: str, of: str, needed: bool) -> str:
        return f"""<button class="icon" aria-label="{name}" value="{name} {of}" onclick="{send}"
            says="aria-label"{key("button", needed)}>{sign}</button>"""

    items = "".join(
        f"""<li class="mail"{key("item", f == firm)}><b says="">{f}</b> <i>{v.town()}</i>
        {icon("Archive", "↓", f, f == firm)}{icon("Report", "!", f, False)}</li>"""
        for f in firms
    )
    page = f'<ul class="inbox" shuffle="rows">{items}</ul><output/>'
    return _pressing("Archive the mail from {{ firm }}", firm, page, "Archive")


def bulk(v: Values) -> Job:
    firms, firm = _one_of(v)
    box = '<input type="checkbox" name="picked" value="{}" aria-label="Select"/>'
    rows = [row([f, box.format(f), v.town()], f == firm) for f in firms]
    return Job(
        "Suspend the account of {{ firm }}",
        {"firm": firm},
        {"/": form([table(["Account", "Pick", "Town"], rows, ["Account"])], "Suspend")},
        [move("check", "Select", "firm", firm), move("click", "Suspend")],
        [{"picked": firm, "do": "Suspend"}],
    )


def grid_fields(v: Values) -> Job:
    (firms, firm), count = _one_of(v), str(v.randrange(2, 90))
    box = '<input name="{} {}" aria-label="Amount" size="4"/>'
    rows = [row([f, box.format("order", f), box.format("return", f)], f == firm) for f in firms]
    return Job(
        "Order {{ count }} planks of {{ firm }}",
        {"firm": firm, "count": count},
        {"/": form([table(["Wood", "Order", "Return"], rows, ["Wood", "Order"])], "Update")},
        [move("fill", "Amount", ["firm", "count"], firm, text=count), move("click", "Update")],
        [{f"order {firm}": count, "do": "Update"}],
    )


def newest(v: Values) -> Job:
    bills = {day: v.code("B-") for day in v.days(5)}
    last = bills[max(bills)]
    rows = [
        row([bill, f"{day:%d/%m/%Y}", actions(bill, bill == last, "Settle", "Dispute")])
        for day, bill in bills.items()
    ]
    return Job(
        "Settle the newest bill",
        {},
        {"/": table(["Bill", "Issued", "Actions"], rows, ["Issued"])},
        [move("click", "Settle", {"max": "Issued"}, last)],
        [{"do": f"Settle {last}"}],
    )


def confirmation(v: Values) -> Job:
    firms, firm = _one_of(v)
    ask = "document.forms[0].who.value = '{}'; document.querySelector('dialog').showModal()"
    rows = [
        row([f, v.town(), button("Remove", f == firm, script=ask.format(f))], f == firm)
        for f in firms
    ]
    sure = form(['<p>This is for good.</p><input type="hidden" name="who"/>'], "Remove")
    return Job(
        "Remove the member {{ firm }}",
        {"firm": firm},
        {"/": f"{table(['Member', 'Town', 'Manage'], rows)}<dialog><h2>Sure?</h2>{sure}</dialog>"},
        [move("click", "Remove", "firm", firm), move("click", "Remove", after="for good")],
        [{"who": firm, "do": "Remove"}],
    )


def search(v: Values) -> Job:
    firms, firm = _one_of(v)
    hits = "".join(f"<li>{link(f, f'/firm?id={f}', f == firm)}</li>" for f in firms)
    return Job(
        "Look up {{ firm }} and watch it",
        {"firm": firm},
        {
            "/": form([entry("Keyword", "q")], "Search", "/hits"),
            "/hits": f'<ol class="hits" shuffle="rows">{hits}</ol>',
            "/firm": form([f"<h2>{firm}</h2>"], "Watch"),
        },
        [
            move("fill", "Keyword", "firm", text=firm),
            move("click", "Search", repeatable=True),
            move("click", firm, "firm"),
            move("click", "Watch"),
        ],
        [{"q": firm, "do": "Search"}, {"id": firm}, {"do": "Watch"}],
    )


JOBS = (row_button, cards, few_cards, icons, bulk, grid_fields, newest, confirmation, search)
