import json
import re
import time
from urllib.parse import parse_qs

import pytest

from tests.support.site import Response
from tests.widgets.forms import form, slow, then_save

CITIES = ["York Town", "New York", "York", "Oslo", "Zürich"]
CHOICES = {"City": "York", "Stops": ["York", "Zürich"], "Home": "York", "Port": "Oslo"}
CHOICES["Depot"] = "Depot 212"


@pytest.fixture(autouse=True)
def late_suggestions(site):
    def suggest(request):
        time.sleep(0.3)
        found = [city for city in CITIES if request.query.get("q", "").lower() in city.lower()]
        return Response(json.dumps(found), headers={"Content-Type": "application/json"})

    site["/suggest"] = suggest


def chosen(request):
    return {name: ",".join(sorted(all_)) for name, all_ in parse_qs(request.body.decode()).items()}


@pytest.mark.parametrize(
    ("library", "names"),
    [
        ("react-select", "City Stops Home Port"),
        slow("select2", "City Stops Home"),
        slow("antd", "City Stops Depot"),
        slow("radix", "City"),
        ("tom-select", "City Stops"),
        slow("downshift", "City"),
    ],
)
def test_exactly_the_named_options_are_chosen(twice, widget, library, names):
    steps = [("select", name, {"option": CHOICES[name]}) for name in names.split()]
    expected = {"city": "york", "stops": "york,zürich", "home": "york", "port": "oslo"}
    expected["depot"] = "depot 212"
    posted = twice(widget(library), *steps, read=chosen)
    assert posted == {name: expected[name] for name in names.lower().split()}


@pytest.mark.parametrize(
    "library", ["radix", *map(slow, ["react-select", "select2", "antd", "tom-select", "downshift"])]
)
def test_a_missing_option_is_an_error_that_lists_the_choices(drive, site, widget, library):
    view = drive(widget(library), then_save(("select", "City", {"option": "Yorkshire"})))
    offer = re.search(r'no option "Yorkshire". It offers: (.*)', view.history)
    assert offer, view.history
    assert set(CITIES[:3]) <= set(offer[1].split("; ")) <= set(CITIES)
    assert not site.posted("/save")


def test_a_choice_that_the_page_drops_fails(drive, site):
    dropdown = """<div role=combobox aria-label=City onclick="list.hidden = false">Oslo</div>
        <ul id=list hidden onclick="this.hidden = true"><li role=option>Oslo<li role=option>York"""
    view = drive(form(dropdown + "</ul>"), then_save(("select", "City", {"option": "York"})))
    assert 'did not keep "York"' in view.history
    assert not site.posted("/save")


@pytest.mark.slow
def test_suggestions_with_no_roles_and_a_long_delay(twice):
    typeahead = """<input aria-label=From onkeyup="clearTimeout(t); t=setTimeout(show, 900, this)">
        <div id=list></div><script>var t; function show(field) {
          const all = ["Oslo, Torp (TRF)", "Oslo, Norway (OSL)"];
          list.innerHTML = field.value === "Oslo" ? all.map((n) => `<p>${n}`).join("") : "";
          for (const p of list.children) p.onclick = () => {
            field.value = field.form.port.value = p.innerText; list.innerHTML = ""; };
        }</script>"""
    posted = twice(form(typeahead, "port"), ("select", "From", {"option": "Oslo, Norway (OSL)"}))
    assert posted == {"port": "Oslo, Norway (OSL)"}
