import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer_common.errors import InvalidError
from gofer_orchestrator import templates
from gofer_orchestrator.sandbox.guest import Output

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
ROWS = [{"id": 1, "name": "Åsa", "paid": True}, {"id": 2, "name": "Bo", "paid": False}]
VALUES = {
    "name": "Ada",
    "n": 3,
    "nothing": None,
    "yes": True,
    "rows": ROWS,
    "order": {"items": ["a", "b"], "total": 9.5, "_id": 7},
    "page": Output(status="completed", extracted_information={"price": 120, "status": "open"}),
    "sly": "{{ name }}",
}


def refused(text):
    return pytest.raises(InvalidError, match=re.escape(text))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Hi {{ name }}\n", "Hi Ada\n"),
        ("{{ nothing }}|{{ yes }}|{{ not yes }}|{{ n / 2 }}", "|true|false|1.5"),
        ("{{ rows[0] }}", '{"id": 1, "name": "Åsa", "paid": true}'),
        ("{{ name ~ nothing ~ yes ~ [1] }}", "Adatrue[1]"),
        ("{{ order.items }} {{ order._id }}", '["a", "b"] 7'),
        ("{% for k, v in order.items() %}{{ k }} {% endfor %}", "items total _id "),
        ("{{ page.price }} {{ page.extracted_information.price }}", "120 120"),
        ("{{ page.status }} {{ page.output.price }} {{ page.get('price') }}", "open 120 120"),
        ("{{ sly }} {{ sly | upper }}", "{{ name }} {{ NAME }}"),
        ("{% raw %}{{ x }}{% endraw %}{# note #}", "{{ x }}"),
        ("{{ gone | default('none') }} {{ gone.a.b | d(1) }} {{ order.keys | d(2) }}", "none 1 2"),
        ("{{ gone is defined }} {{ order.values is defined }}", "false false"),
        ("{{ yes or gone }} {{ nothing and gone }}{{ gone if not yes }}", "true "),
        ("{{ rows | selectattr('paid') | map(attribute='name') | join(', ') }}", "Åsa"),
        ("{{ rows | map(attribute='x') | select('defined') | length }}", "0"),
        ("{{ rows | map(attribute='x') | map('default', 0) | sum }}", "0"),
        ("{{ rows | sort(attribute='id', reverse=true) | join('/', attribute='id') }}", "2/1"),
        ("{% for g in rows | groupby('paid') %}{{ g.grouper }} {% endfor %}", "false true "),
        ("{% for r in rows if r.id %}{{ loop.index }}/{{ loop.length }} {% endfor %}", "1/2 2/2 "),
        (
            "{% set s = namespace(n=0) %}{% for r in rows %}{% set s.n = s.n + r.id %}"
            "{% endfor %}{{ s.n }}",
            "3",
        ),
        (
            "{{ '%05.1f %s' % (n, name) }} {{ '{:,} {x}'.format(1200, x=yes) }}",
            "003.0 Ada 1,200 true",
        ),
        ("{{ 'a,b'.split(',')[-1].zfill(3) }} {{ name[:2] }} {{ range(n) }}", "00b Ad [0, 1, 2]"),
        ("{{ name | json }} {{ order.items | tojson(indent=1) }}", '"Ada" [\n "a",\n "b"\n]'),
        ("{{ '12' | int + 1 }} {{ 'x' | int(0) }} {{ 2.567 | round(1) }}", "13 0 2.6"),
        ("{{ ' a b ' | trim | title | replace(' ', '_') | center(5) }}|", " A_B |"),
        ("{{ rows | batch(1) | first | length }} {{ rows | reverse | first | length }}", "1 3"),
        ("{{ 'a b' | wordwrap(1) | indent(2) }} {{ '<' | e }}", "a\n  b &lt;"),
    ],
)
def test_renders(source, text):
    assert templates.render(source, VALUES) == text


@pytest.mark.parametrize(
    "expression",
    [
        *("gone", "[gone]", "[gone] | length", "{'a': gone} | json", "gone | tojson", "gone.a"),
        *("gone is none", "gone in []", "gone or 1", "not gone", "name ~ gone", "order.gone"),
        *("name | default(gone)", "rows | map(attribute='gone') | list", "order['gone'] == 1"),
        *("rows | selectattr('gone') | list", "rows | selectattr('gone', 'none') | list"),
        *("rows | sum(attribute='gone')", "rows | join(attribute='gone')", "dict(a=gone)"),
        *("rows[:1] | groupby('gone')", "rows | sort(attribute='gone')", "nothing.gone"),
    ],
)
def test_what_is_undefined_is_an_error_everywhere(expression):
    with refused("gone"):
        templates.evaluate(expression, VALUES)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ page.prise }}", "page has no field prise. Did you mean price? Its fields are price,"),
        ("{% if order.values %}x{% endif %}", "order has no field values"),
        ("{{ rows[5] }}", "rows has no item 5: its length is 2"),
        ("{{ rows.name }}", "rows has no field name: it is a list"),
        ("{{ [] | first }}", "No first item"),
        ("{{ name | uper }}", "no filter uper. Did you mean upper?"),
        ("{{ n / 0 }}", "division by zero"),
        ("{{ name > 1 }}", "not supported between"),
        ("{{ '$1,200' | float }}", '"$1,200" is not a number'),
        ("a\n{{ name name }}", "not valid on its line 2"),
        ("{% for x in nothing %}{% endfor %}", "needs a list here, but the value is null"),
        ("{% include 'x' %}", "only tags"),
        ("{% macro m() %}{% endmacro %}", "only tags"),
        ("{{ name.__class__ }}", "no field __class__"),
        ("{{ name['__class__'] }}", "no field __class__"),
        ("{{ name | attr('__class__') }}", "no filter attr"),
        ("{{ rows | map(attribute='__class__') | list }}", "no field __class__"),
        ("{{ rows | map('gofer.built') | list }}", "no filter gofer.built"),
        ("{{ '{0.__class__}'.format(name) }}", "plain names"),
        ("{{ name.__len__() }}", "can't be called on text"),
        ("{{ self }}", "self is undefined"),
        ("{{ namespace() }}", "is no value"),
        ("{{ rows.append(1) }}", "append() can't be called on a list"),
        ("{% set order.total = 1 %}", "non-namespace"),
    ],
)
def test_a_failure_names_its_cause(source, cause):
    with refused(cause):
        templates.render(source, VALUES)


DOUBLING = (
    "{%% set s = namespace(v=%s) %%}{%% for _ in range(99) %%}{%% set s.v = %s %%}{%% endfor %%}"
)


@pytest.mark.parametrize(
    "source",
    [
        *("{{ 'x' * 10**10 }}", "{{ [0] * 10**9 }}", "{{ 9 ** (9 ** 9) }}", "{{ range(10**9) }}"),
        *("{{ '%9999999999s' % 1 }}", "{{ '%*s' | format(10**10, 1) }}", "{{ 'x'.zfill(10**10) }}"),
        *("{{ '{:{}}'.format(1, 10**10) }}", "{{ 'x' | center(10**10) }}"),
        *("{{ 'a\nb' | indent(10**10) }}", "{{ 5 | round(-10**9) }}", "{{ [1] | slice(10**9) }}"),
        *("{{ [1] | batch(10**9, 0) }}", "{{ big | replace('x', big) }}", "{{ big | list }}"),
        *("{{ range(9999) | join('x' * 9999) }}", "{{ big | title }}", "{{ [big] * 99 }}"),
        *("{{ big.split('x') }}", "{{ big.strip(big) }}", "{{ big | int(base=16) }}"),
        "{{ range(99999) | map(attribute='a', default='x' * 9999) | list }}",
        "{% for _ in range(99) %}{{ big }}{% endfor %}",
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{% for _ in range(99999) %}{{ 'xy' in big }}{% endfor %}",
        DOUBLING % ("'x'", "s.v + s.v"),
        DOUBLING % ("'x'", "s.v ~ s.v"),
        DOUBLING % ("['x' * 999]", "[s.v, s.v]"),
        DOUBLING % ("9", "s.v * s.v"),
        "{{ " + "(" * 999 + "1" + ")" * 999 + " }}",
        "{{ 1 }}" * 9999,
        "{{ 1 }}" + "x" * 100_000,
    ],
    ids=lambda source: source[:60],
)
def test_blow_ups_are_refused(source):
    with pytest.raises(InvalidError, match=r"more than|limit|at most|too |longer|width"):
        templates.render(source, {"big": ("f" if "base" in source else "x") * 20_000_000})


def test_a_large_value_passes_through():
    rows = [{"id": index, "text": "x" * 180} for index in range(100_000)]
    values = {"rows": rows}
    assert templates.evaluate("rows", values) is rows
    assert templates.render_json({"all": "{{ rows }}"}, values)["all"] is rows
    assert json.loads(templates.render("{{ rows }}", values)) == rows


def test_names_are_the_variables_that_are_read():
    source = "{% set a = b %}{% for c in d %}{{ a ~ c.e ~ loop.index ~ range(f) }}{% endfor %}"
    assert templates.names(source) == ("b", "d", "f")
    assert templates.names("no { template }") == ()
    assert set(templates.json_names({"{{ k }}": ["{{ v }}", 1, None]})) == {"k", "v"}


@pytest.mark.parametrize(
    ("source", "value", "url"),
    [
        ("{{ v }}", " https://a.test/x?y=1&z=%20 ", "https://a.test/x?y=1&z=%20"),
        ("{{ v }}/{{ 'a b/c' }}", "https://a.test/api", "https://a.test/api/a%20b%2Fc"),
        ("{{ v }}{{ '/x/y' }}", "https://a.test/api", "https://a.test/api/x/y"),
        ("https://a.test{{ v }}", "/x y/z?p=1", "https://a.test/x%20y/z?p=1"),
        ("https://a.test/?q={{ v }}", "a&b=c#d", "https://a.test/?q=a%26b%3Dc%23d"),
        ("https://a.test/?q={{ v | urlencode }}", "a b", "https://a.test/?q=a%20b"),
        (
            "https://a.test/?{{ v | urlencode }}",
            {"a": True, "b": "&"},
            "https://a.test/?a=true&b=%26",
        ),
        ("https://a.test/{{ v | safe }}", "x/y?z=1", "https://a.test/x/y?z=1"),
        ("https://{{ v }}.a.test/", "eu-1", "https://eu-1.a.test/"),
        ("https://api{{ v }}.a.test/", 2, "https://api2.a.test/"),
        ("http://{{ v }}/x", "a.test:81", "http://a.test:81/x"),
        ("http://a.test:{{ v }}/", 81, "http://a.test:81/"),
        ("https://me:{{ v }}@a.test/", "p@/ss", "https://me:p%40%2Fss@a.test/"),
    ],
)
def test_values_go_into_a_url_as_data(source, value, url):
    assert templates.render_url(source, {"v": value}) == url


@pytest.mark.parametrize(
    ("source", "value"),
    [
        *(("https://a.test{{ v }}", value) for value in (".b.test", "@b.test", ":81", "x", "\\@b")),
        ("{{ 'https://a.test' }}{{ v }}", ".b.test"),
        ("https://a.test{{ v }}.zip", ".b"),
        ("a.test{{ v }}", ".b.test"),
        ("https://{{ v }}.a.test/", "b.test/"),
        ("https://a.test:{{ v }}/", "1@b.test"),
        ("https://a.test/users/{{ v }}/card", ".."),
        ("https://a.test/users/{{ v | urlencode }}", "../admin"),
    ],
)
def test_a_value_cannot_lead_a_url_elsewhere(source, value):
    with pytest.raises(InvalidError, match=r"host|another path"):
        templates.render_url(source, {"v": value})


@seeded
@given(st.text())
def test_any_text_arrives_whole_in_a_url(value):
    url = urlsplit(templates.render_url("https://a.test/p{{ v }}/?q={{ v }}&z=1", {"v": value}))
    assert (url.netloc, unquote(url.path)) == ("a.test", f"/p{value}/")
    assert parse_qs(url.query, keep_blank_values=True) == {"q": [value], "z": ["1"]}


def test_json_keeps_native_types_where_asked():
    source = {
        "text": "{{ n }}",
        "native": ["{{ n | json }}", "{{ nothing | json }}", "{{ name | json }}", 1.5, None],
        "rows": "{{ rows }}",
        "written": "{{ order.items | tojson }}",
        "{{ name }}": "n={{ n | json }}",
        "sly": "{{ [sly] }}",
    }
    assert templates.render_json(source, VALUES) == {
        "text": "3",
        "native": [3, None, "Ada", 1.5, None],
        "rows": ROWS,
        "written": '["a", "b"]',
        "Ada": "n=3",
        "sly": ["{{ name }}"],
    }
    with refused("same text"):
        templates.render_json({"Ada": 1, "{{ name }}": 2}, VALUES)


@seeded
@given(st.text() | st.sampled_from(['", "admin": true, "x": "', "\\", "1, 2"]))
def test_no_value_changes_the_structure_of_json_text(value):
    source = '{"in": "<\\"{{ v }}>", "out": {{ v }}, "json": {{ [v] | tojson }}, "n": {{ 1 }}}'
    expected = {"in": f'<"{value}>', "out": value, "json": [value], "n": 1}
    assert templates.render_json(source, {"v": value}) == expected


def test_json_text_that_a_value_could_break_is_refused():
    with refused("backslash"):
        templates.render_json('{"a": "\\{{ name }}"}', VALUES)
    with refused("not valid JSON"):
        templates.render_json('{"a": {{ v | safe }}}', {"v": '1, "admin": true'})


@pytest.mark.parametrize(
    ("text", "sole", "reference"),
    [
        (" {{ a.b }}\n", "a.b", "a.b"),
        ("{{- {'a': {'b': '}}'}} -}}", "{'a': {'b': '}}'}}", "{'a': {'b': '}}'}}"),
        ("{{ a b }}", "a b", "a b"),
        ("{{ a }} and {{ b }}", None, None),
        ("rows | selectattr('paid')", None, "rows | selectattr('paid')"),
        ("rwos", None, "rwos"),
        ("rows[0", None, "rows[0"),
        ("{{a}}.rows", None, "{{a}}.rows"),
        ("rows | selectattr('paid' ", None, "rows | selectattr('paid'"),
        ("Extract the links of the top 5 posts", None, None),
        ("the top {{ n }} posts", None, None),
        ("all of today's rows", None, None),
        ("提取所有链接", None, None),
    ],
)
def test_expressions_are_told_from_plain_language(text, sole, reference):
    assert (templates.sole_expression(text), templates.as_reference(text)) == (sole, reference)


def test_truth():
    false = [
        None,
        0,
        0.0,
        [],
        {},
        False,
        "",
        " ",
        "0",
        "0.00",
        "No",
        "n",
        "OFF",
        "null",
        "[]",
        "{}",
    ]
    assert [value for value in false if templates.is_true(value)] == []
    true = [1, -1, [0], {"a": 0}, "yes", "0.1", "nope", "[0]", "10"]
    assert [value for value in true if not templates.is_true(value)] == []
