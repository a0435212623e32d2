"""The portal's pages. Nothing that a visitor sends is written into them."""

from datetime import date
from importlib.resources import files

from gofer_cli.demo.invoices import SUPPLIER, Invoice, day, money

_STYLE = files(__package__).joinpath("portal.css").read_text()


def sign_in(refused: bool) -> str:
    error = '<p class="error" role="alert">The username or password is wrong.</p>'
    return _page(
        "Sign in",
        f"""<form class="card narrow" method="post" action="/sign-in">
          <h1>Sign in</h1>{error if refused else ""}
          <label>Username <input name="username" autocomplete="username" required></label>
          <label>Password <input name="password" type="password" required></label>
          <button class="button">Sign in</button>
        </form>""",
    )


def listing(invoices: list[Invoice]) -> str:
    rows = "".join(
        f"""<tr><td><a href="/invoices/{invoice.number}">{invoice.number}</a></td>
          <td>{day(invoice.issued)}</td><td>{_status(invoice)}</td>
          <td>{money(invoice.total_cents)}</td></tr>"""
        for invoice in invoices
    )
    return _page(
        "Invoices",
        f"""<h1>Invoices</h1><div class="card"><table>
          <thead><tr><th>Invoice</th><th>Issued</th><th>Status</th><th>Amount</th></tr></thead>
          <tbody>{rows}</tbody>
        </table></div>""",
    )


def detail(invoice: Invoice) -> str:
    facts = "".join(
        f"<div><dt>{label}</dt><dd>{fact}</dd></div>" for label, fact in invoice.facts.items()
    )
    items = "".join(
        f"<tr><td>{item}</td><td>{money(cents)}</td></tr>" for item, cents in invoice.cents.items()
    )
    return _page(
        f"Invoice {invoice.number}",
        f"""<p><a href="/invoices">All invoices</a></p>
        <div class="title"><h1>Invoice {invoice.number}</h1>
          <a class="button" href="/invoices/{invoice.number}/pdf">Download PDF</a></div>
        <dl class="card">{facts}</dl>
        <div class="card"><table>
          <thead><tr><th>Item</th><th>Amount</th></tr></thead><tbody>{items}</tbody>
        </table></div>""",
    )


def not_found() -> str:
    return _page("Not found", '<h1>Not found</h1><p><a href="/invoices">All invoices</a></p>')


def _status(invoice: Invoice) -> str:
    status = "Paid" if invoice.due < date.today() else "Open"
    return f'<span class="badge {status.lower()}">{status}</span>'


def _page(title: str, content: str) -> str:
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
    <title>{title} - {SUPPLIER}</title><style>{_STYLE}</style>
    <header><b>{SUPPLIER}</b> <span>Customer portal</span></header>
    <main>{content}</main>
    <footer>A demo site. All of its data is made up.</footer></html>"""
