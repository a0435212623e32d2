"""A card, in the fields that checkouts have."""

import pytest

from tests.support import runs
from tests.support.model import done, stop

NUMBER = "4000056655665556"
CARD = {
    "card_number": "4000 0566 5566 5556",
    "card_cvv": "073",
    "card_exp_month": "3",
    "card_exp_year": "31",
    "card_brand": "visa",
    "card_holder_name": "Ada King",
}
GROUPS = "oninput=\"value = value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 ')\""
NUMBER_FIELDS = {
    "grouped": f"<input aria-label=Number name=n0 maxlength=19 {GROUPS}>",
    "keys": "<input aria-label=Number name=n0 oninput=\"if (event.data?.length > 1) value = ''\">",
    "split": "<input aria-label=Number name=n0 maxlength=4>"
    + "".join(f"<input name=n{n} maxlength=4>" for n in (1, 2, 3)),
}
REST = """<input aria-label=CVV name=cvv maxlength=4><input aria-label=Name name=name>
<input aria-label=Expiry name=expiry maxlength=5>
<select aria-label=Month name=month><option value=2>03 - March<option value=3 selected>04</select>
<select aria-label=Year name=year><option>30<option>31</select><button>Pay</button>"""


def brain(view):
    if "FAILED" in view.history:
        return stop(view.history.partition("FAILED")[2])
    if "Paid" in view.page:
        return done("Paid")
    typed = {"Number": "number", "CVV": "cvv", "Name": "holder_name", "Expiry": "exp"}
    return [
        *(view.do("fill", name, text=f"{{{{login.card_{it}}}}}") for name, it in typed.items()),
        view.do("select", "Month", option="{{login.card_exp_month}}"),
        view.do("select", "Year", option="{{login.card_exp_year}}"),
        view.do("click", "Pay"),
    ]


@pytest.fixture
def pay(api, site, new_site, model):
    def run(number_field, listed=True):
        provider, model.brain = new_site(), brain
        site["/"] = f"<h1>Checkout</h1><iframe width=900 src={provider.url}/card></iframe>"
        provider["/card"] = f"<form method=post action=/pay>{number_field}{REST}</form>"
        provider["POST /pay"] = lambda sent: (
            f"<p>Paid<p>10735 with {sent.form['n0'][4:] and sent.form['n0']}"
        )
        body = {"name": "card", "credential_type": "credit_card", "credential": CARD}
        card = api.post("/v1/credentials", json=body | {"origins": [provider.url] * listed}).json()
        assert card["credential"] == {"last_four": "5556", "brand": "visa"}
        result = runs.run(api, "Pay", site.url, credential_ids=[card["credential_id"]])
        return result, provider.posted("/pay")

    return run


@pytest.mark.parametrize(
    "kind", ["grouped", *(pytest.param(k, marks=pytest.mark.slow) for k in ("keys", "split"))]
)
def test_a_card_is_entered_in_a_listed_payment_frame(pay, model, kind):
    result, posts = pay(NUMBER_FIELDS[kind])

    assert result["status"] == "completed", result["failure_reason"]
    [sent] = posts
    assert "".join(sent.pop(f"n{n}", "") for n in range(4)).replace(" ", "") == NUMBER
    assert sent == {"cvv": "073", "name": "Ada King", "expiry": "03/31", "month": "2", "year": "31"}
    seen = "".join(view.text for view in model.views)
    assert ("0566" in seen, "10735" in seen, "login.password" in seen) == (False, True, False)


def test_a_frame_that_isnt_listed_gets_nothing(pay):
    result, posts = pay(NUMBER_FIELDS["grouped"], listed=False)
    assert (posts, "was not typed on" in result["failure_reason"]) == ([], True)
