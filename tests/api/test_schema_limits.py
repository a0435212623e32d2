"""No schema can hold up the process. Without its limit, each slow case here would run for days."""

import pytest
from jsonschema import Draft202012Validator

from gofer_common import schema_limits
from gofer_common.data_schema import normalize, violations
from gofer_common.errors import InvalidError

SLOW, TEXT = "^(a|aa)+$", "a" * 80 + "!"
BY_NAME = {"patternProperties": {SLOW: {}}}
DRAFT = "https://json-schema.org/draft/{}/schema".format


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(schema_limits, "MAX_CPU_S", 0.2)


@pytest.mark.parametrize(
    ("schema", "data"),
    [
        ({"pattern": SLOW}, TEXT),
        ({"not": {"pattern": SLOW}}, TEXT),
        ({"items": {"$schema": DRAFT("2019-09"), "pattern": SLOW}}, [TEXT]),
        (BY_NAME, {TEXT: 1}),
        ({"additionalProperties": False} | BY_NAME, {TEXT: 1}),
        ({"unevaluatedProperties": False} | BY_NAME, {TEXT: 1}),
        ({"$schema": DRAFT("2019-09"), "unevaluatedProperties": False} | BY_NAME, {TEXT: 1}),
    ],
)
def test_a_slow_pattern_is_a_violation(impatient, schema, data):
    [violation] = violations(normalize({"$schema": DRAFT("2020-12")} | schema), data)
    assert "simplify its patterns" in violation


def test_references_that_multiply_are_refused(impatient):
    levels = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    with pytest.raises(InvalidError, match="s to check"):
        normalize({"$ref": "#/$defs/d0", "$defs": levels | {"d40": {}}})


@pytest.mark.parametrize("pattern", ["a{0999999}", "(a{1000}){1000}", "(" * 20 + "a" + ")+" * 20])
def test_a_pattern_too_large_to_compile_is_refused(pattern):
    with pytest.raises(InvalidError, match="repeats too much"):
        normalize({"type": "string", "pattern": pattern})


@pytest.mark.parametrize(
    ("pattern", "fits", "breaks"),
    [
        (r"^\(?0\d{2}\)? ?\d+$", "(020) 123", "20 123"),
        (r"INV-\d{5}", "No. INV-12345", "INV-1"),
        (r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$", "-12.50", "-"),  # pydantic's, for a Decimal
        (r"^\p{Lu}.{1,2000}$", "Énergie", "énergie"),
        (r"^([\da-f]{1,4}:){7}[\da-f]{1,4}$|^(\d{1,3}\.){3}\d{1,3}$", "192.0.2.1", "192.0.2"),
    ],
)
def test_everyday_patterns_work(pattern, fits, breaks):
    schema = normalize({"type": "string", "pattern": pattern})
    assert violations(schema, fits) == []
    assert "does not match" in violations(schema, breaks)[0]


@pytest.mark.parametrize("pattern", ["(?R)", "(a|(?1))", "(?x)(a{1 000}) {1 000}"])
def test_recursion_and_verbose_patterns_are_refused(pattern):
    with pytest.raises(InvalidError, match=r"not valid at \$\.pattern"):
        normalize({"type": "string", "pattern": pattern})


def test_other_users_of_jsonschema_are_unaffected():
    validator = Draft202012Validator({"pattern": "^a"})
    assert (validator.is_valid("ab"), validator.is_valid("ba")) == (True, False)
