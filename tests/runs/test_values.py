from decimal import Decimal

import pytest

from gofer_common.page_text import quotes, values


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("$1,200.50", "1200.5", None),
        ("1.200,50 €", None, "1200.5"),
        ("1 200,50", None, "1200.5"),
        ("1.234", "1.234", "1234"),
        ("0.123", "0.123", None),
        ("12,34,567.00", "1234567", None),
        ("-$5.25", "-5.25", None),
        ("EUR -5.25", "-5.25", None),
        ("(5.25)", "-5.25", None),
        ("5.25-", "-5.25", None),
        ("INV-12", "12", "12"),
        ("$.50", None, None),
        ("3 of 4", None, None),
    ],
)
def test_numbers(text, point, comma):
    expected = [each and Decimal(each) for each in (point, comma)]
    assert [values.number(text, mark) for mark in ".,"] == expected


@pytest.mark.parametrize(
    ("text", "day_first", "month_first"),
    [
        ("2031-04-03", "2031-04-03", "2031-04-03"),
        ("03/04/2031", "2031-04-03", "2031-03-04"),
        ("25.03.31", "2031-03-25", None),
        ("3 Apr 2031", "2031-04-03", "2031-04-03"),
        ("April 3, 2031, 2:05 p.m.", "2031-04-03", "2031-04-03"),
        ("April 3", None, None),
        ("1200.50", None, None),
        ("2031", None, None),
    ],
)
def test_dates(text, day_first, month_first):
    formats = (values.FORMATS[name] for name in ("date_day_first", "date_month_first"))
    assert [convert(text) for convert in formats] == [day_first, month_first]


def test_sizes_in_different_units_have_no_order():
    assert values.orderings(["5 MB", "900 KB"]) == []


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("order  PLACED!", "Order placed.", True),
        ("paid", "Unpaid", False),
        ("case 12", "case 123", False),
        ("case {#}", "Case AB-1234", True),
        ("{#} rows saved", "0 rows saved", False),
        ("完了", "注文が完了しました", True),
        ("...", "...", False),
    ],
)
def test_quotes(quote, text, found):
    assert bool(quotes.occurrences(quote, text)) is found
