import calendar

import pytest

from gofer_common.page_text.date_layouts import layout_in
from tests.widgets.forms import form, slow, then_save

APRIL_3 = {"date": "2031-04-03"}
BOTH = {"start": "2031-04-03", "end": "2031-04-03"}


def select(name, labels):
    return f"<select name={name}><option>{''.join(f'<option>{each}' for each in labels)}</select>"


@pytest.mark.slow
def test_read_only_calendars(twice, widget):
    steps = [("date", "Start", APRIL_3), ("date", "End", APRIL_3)]
    posted = twice(widget("flatpickr"), *steps, ("date", "Born", {"date": "1984-03-04"}))
    assert posted == {"start": "03/04/2031", "end": "2031-04-03", "born": "04.03.1984"}


@pytest.mark.parametrize("library", [slow("react-datepicker"), "mui"])
def test_day_first_and_month_first_pickers(twice, widget, library):
    assert twice(widget(library), ("date", "Start", APRIL_3), ("date", "End", APRIL_3)) == BOTH


def test_selects_boxes_and_text_fields(twice):
    selects = select("m", calendar.month_abbr[1:]) + select("d", range(1, 32))
    fields = f"""<p>Born {selects}{select("y", range(2020, 2040))}</p>
        <fieldset><legend>Issued</legend><label>Day <input name=dd></label>
        <label>Month <input name=mm></label><label>Year <input name=yy></label></fieldset>
        <p><input aria-label=Due name=due placeholder=TT.MM.JJJJ>
        <p><label>Paid (MM/DD/YY) <input name=paid></label>
        <p><input aria-label=Sent name=sent type=date>"""
    names = ("Born", "Month", "Due", "Paid (MM/DD/YY)", "Sent")
    assert twice(form(fields), *(("date", name, APRIL_3) for name in names)) == (
        {"m": "Apr", "d": "3", "y": "2031", "dd": "03", "mm": "04", "yy": "2031"}
        | {"due": "03.04.2031", "paid": "04/03/31", "sent": "2031-04-03"}
    )


@pytest.mark.parametrize(
    ("field", "told"),
    [
        ("value=05/06/2030", "whether the day or the month comes first"),
        slow("placeholder=dd/mm/yyyy onblur=\"value='04/03/2031'\"", 'to "04/03/2031"'),
    ],
)
def test_the_order_is_never_guessed(drive, site, field, told):
    view = drive(form(f"<input aria-label=Due {field}>"), then_save(("date", "Due", APRIL_3)))
    assert told in view.history
    assert not site.posted("/save")


@pytest.mark.slow
def test_a_barred_day_is_refused(drive, site, widget):
    view = drive(widget("flatpickr"), then_save(("date", "Start", {"date": "2031-04-04"})))
    assert "doesn't allow that day" in view.history
    assert not site.posted("/save")


@pytest.mark.parametrize(
    ("hints", "layout"),
    [
        (["Date of birth DD MM YYYY"], "%d %m %Y"),
        (["jj/mm/aaaa"], "%d/%m/%Y"),
        (["dd-mmm-yyyy"], "%d-%b-%Y"),
        (["e.g. 12/31/2030"], "%m/%d/%Y"),
        (["2030-01-02"], "%Y-%m-%d"),
        (["01/02/2030"], None),
        (["dd/mm/yyyy", "12/31/2030"], None),
        (["Pick a day"], None),
    ],
)
def test_layouts(hints, layout):
    assert layout_in(hints) == layout
