"""Made-up invoices, and their PDFs."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

SUPPLIER = "Example Packaging Supply"

_COUNT = 25
_GOODS = (
    "Shipping cartons",
    "Packing tape",
    "Pallet wrap",
    "Thermal labels",
    "Padded mailers",
    "Corner boards",
)


@dataclass(frozen=True)
class Invoice:
    number: str
    issued: date
    cents: dict[str, int]  # by item

    @property
    def due(self) -> date:
        return self.issued + timedelta(days=30)

    @property
    def total_cents(self) -> int:
        return sum(self.cents.values())

    @property
    def facts(self) -> dict[str, str]:
        return {
            "Invoice number": self.number,
            "Issue date": day(self.issued),
            "Due date": day(self.due),
            "Total": money(self.total_cents),
        }

    @property
    def pdf(self) -> bytes:
        items = [f"{item:<24}{money(cents):>12}" for item, cents in self.cents.items()]
        facts = [f"{label:<24}{fact:>12}" for label, fact in self.facts.items()]
        return _pdf([SUPPLIER, "", *facts, "", *items, "", "Made up for Gofer's demo."])


def make_up() -> list[Invoice]:
    """Neither their order nor their numbers tell which is the newest."""
    numbers = random.sample(range(10_000, 100_000), _COUNT)
    ages = random.sample(range(1, 365), _COUNT)
    return [
        Invoice(
            f"INV-{number}",
            date.today() - timedelta(days=age),
            {item: random.randrange(2_000, 90_000) for item in random.sample(_GOODS, 3)},
        )
        for number, age in zip(numbers, ages, strict=True)
    ]


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def _pdf(lines: list[str]) -> bytes:
    """One A4 page. The lines are ASCII, with no brackets or backslashes."""
    text = "BT /F1 12 Tf 18 TL 72 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        " /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
    ]
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{index}{trailer}".encode("ascii")
