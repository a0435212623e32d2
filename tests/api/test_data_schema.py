import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer_common.data_schema import MAX_CHARS, normalize, violations
from gofer_common.errors import InvalidError

INVOICE = {
    "type": "object",
    "properties": {"total": {"type": "number"}, "due": {"type": "string", "format": "date"}},
    "required": ["total"],
}


@pytest.mark.parametrize(
    "schema",
    [
        INVOICE,
        {"type": "string"},
        {"type": "string", "description": "The title"},
        {"type": ["integer", "null"], "minimum": 0},
        {"type": "array", "items": INVOICE},
        {"properties": {"title": {"type": "string"}}},
        {"enum": ["paid", "open"]},
        {"$ref": "#/$defs/invoice", "$defs": {"invoice": INVOICE}},
        {"type": "object", "properties": {"next": {"$ref": "#"}, "$ref": {"type": "string"}}},
        {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]},
    ],
)
def test_a_schema_is_kept_whether_sent_as_json_or_as_text(schema):
    assert normalize(schema) == schema
    assert normalize(json.dumps(schema)) == schema


@pytest.mark.parametrize(
    ("example", "fits", "breaks"),
    [
        ({"title": "string"}, {"title": "Dune"}, {"title": 3}),
        ({"title": "string"}, {"title": None}, {}),
        ({"description": "string", "price": "number"}, {"description": "a", "price": 2}, "a"),
        ({"type": "string", "title": "string"}, {"type": "a", "title": "b"}, "text"),
        ({"type": "invoice", "total": 12}, {"type": "credit", "total": 0.5}, {"type": "a"}),
        ({"items": [{"name": "string"}]}, {"items": [{"name": "a"}]}, {"items": ["a"]}),
        ({"properties": {"rooms": "int"}}, {"properties": {"rooms": 2}}, {"rooms": 2}),
        ({"required": True, "format": "pdf"}, {"required": False, "format": "csv"}, {}),
        ({"due": "date"}, {"due": "2026-02-28"}, {"due": "2026-02-30"}),
        ({"zip": "02134"}, {"zip": "01001"}, {"zip": 1001}),
        ({"total": "the sum, in cents"}, {"total": 1250}, {}),
        ({"total": {"type": "number"}}, {"total": 1}, {"total": "1"}),
        (["string"], ["a", "b"], ["a", 1]),
        ('[{"n": 1}]', [{"n": 2.5}], [{"n": "2"}]),
    ],
)
def test_an_example_becomes_a_schema(example, fits, breaks):
    schema = normalize(example)
    assert violations(schema, fits) == []
    assert violations(schema, breaks)


def test_plain_language_is_a_description_that_asks_for_nothing():
    assert normalize(" the names of all the products ") == "the names of all the products"
    assert violations("the names", 3) == []
    assert [normalize(nothing) for nothing in (None, "", " ", {}, "{}")] == [None] * 5


@pytest.mark.parametrize(
    ("broken", "named"),
    [
        ({"type": "objekt"}, "$.type: 'objekt' is not one of string"),
        ({"type": "object", "properties": {"a": {"type": "strng"}}}, "$.properties.a.type"),
        ({"type": "object", "properties": {"type": "string"}}, "$.properties.type"),
        ({"type": "object", "properties": []}, "$.properties"),
        ({"type": "object", "required": "a"}, "$.required"),
        ({"type": "object", "propertys": {}}, "did you mean 'properties'"),
        ({"type": "array", "items": [{}]}, "$.items"),
        ({"type": "string", "pattern": "("}, "$.pattern"),
        ({"type": "array", "items": {"$ref": "#/$defs/gone"}}, "'#/$defs/gone' points to nothing"),
        ({"$ref": "#/required", "required": ["a"]}, "'#/required' points to"),
        ({"$ref": "#"}, "refers to itself"),
        ({"$schema": 3}, "$.$schema"),
        ({"$schema": "http://["}, "not a URI"),
        ('{"type": "object",}', "not valid JSON: trailing comma at line 1"),
        ('{"a": "\\u0000"}', "NUL character at $.a"),
        ("[" * 500, "nested more than 64"),
        (7, "not 7"),
        pytest.param("a" * MAX_CHARS, "100,000", id="long"),
    ],
)
def test_a_broken_schema_is_refused_with_its_fault(broken, named):
    with pytest.raises(InvalidError) as refusal:
        normalize(broken)
    assert named in str(refusal.value)


def test_a_remote_reference_is_never_fetched(receiver):
    schema = {"type": "object", "properties": {"a": {"$ref": f"{receiver.url}/200"}}}
    with pytest.raises(InvalidError, match="not fetched"):
        normalize(schema)
    assert receiver.requests == []


def test_violations_name_their_place():
    rows = [{"total": 1}, {"total": "9", "due": "next week"}]
    assert violations({"type": "array", "items": INVOICE}, rows) == [
        "$[1].total: '9' is not of type 'number'",
        "$[1].due: 'next week' is not a 'date'",
    ]
    assert violations({"format": "date-time"}, "2026-01-02T03:04:05Z") == []
    assert violations({"format": "date-time"}, "noon")


WORDS = st.sampled_from(
    ["type", "title", "items", "properties", "required", "enum", "anyOf", "$ref", "$id", "$schema"]
) | st.sampled_from(["object", "array", "string", "#", "#/items", "name", "$defs", "not"])
DOCUMENTS = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(0, 3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(DOCUMENTS, DOCUMENTS)
def test_any_json_is_refused_or_gives_a_stable_usable_schema(value, data):
    try:
        schema = normalize(value)
    except InvalidError:
        return
    assert normalize(schema) == schema
    assert isinstance(violations(schema, data), list)
