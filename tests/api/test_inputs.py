"""Inputs as people send them."""

import pytest

from gofer_common.contracts.agent import InputParameter
from gofer_common.errors import InvalidError
from gofer_common.inputs import coerce, resolve

URI = "s3://gofer/o_1/uploads/a_1"


@pytest.mark.parametrize(
    ("kind", "sent", "meant"),
    [
        ("string", " 007 ", " 007 "),
        ("string", 12, "12"),
        ("string", True, "true"),
        ("string", {"city": "Köln"}, '{"city": "Köln"}'),
        ("integer", " -42\n", -42),
        ("integer", "12345678901234567890", 12345678901234567890),
        ("integer", 3.0, 3),
        ("integer", "3.0", 3),
        ("float", "1.5", 1.5),
        ("float", "-.5E2", -50.0),
        ("float", 2, 2.0),
        ("boolean", "False", False),
        ("boolean", " YES ", True),
        ("boolean", 0, False),
        ("json", '{"a": [1, null]}', {"a": [1, None]}),
        ("json", '"text"', "text"),
        ("json", ["1"], ["1"]),
        ("file_url", {"s3uri": URI}, URI),
        ("file_url", {"s3_uri": URI, "presigned_url": "https://gofer.test/a"}, URI),
        ("file_url", f'{{"s3uri": "{URI}"}}', URI),
        ("file_url", " https://files.test/a.pdf", "https://files.test/a.pdf"),
        ("credential_id", "cred_1 ", "cred_1"),
    ],
)
def test_a_value_is_read_as_it_was_meant(kind, sent, meant):
    value = coerce(kind, sent)
    assert (value, type(value)) == (meant, type(meant))


REFUSED = {
    "integer": [1.5, "1.5", "1,000", "1.000", "1_000", "1 000", "1e3", "", True, 1e20, "9" * 5000],
    "float": ["1,5", "1,000.5", "$5", "50%", "nan", "inf", "1e999", "", True, [1], 2**53 + 1],
    "boolean": ["maybe", "", 2, 0.5, []],
    "json": ["hunter2", "{'a': 1}", "[NaN]", "[" * 100 + "]" * 100, '"\\u0000"'],
    "file_url": ["cv.pdf", "file:///tmp/cv.pdf", {"name": "cv.pdf"}, 7, ""],
    "credential_id": [7, {"username": "ada", "password": "hunter2"}],
}


@pytest.mark.parametrize("kind", REFUSED)
def test_nothing_is_guessed_lost_or_echoed(kind):
    for sent in REFUSED[kind]:
        with pytest.raises(InvalidError, match=r"^it ") as refusal:
            coerce(kind, sent)
        assert "hunter2" not in str(refusal.value)


def test_only_null_takes_the_default():
    defaults = {"integer": 5, "boolean": True, "string": "x", "json": "[1]"}
    declared = [
        InputParameter(key=kind, workflow_parameter_type=kind, default_value=default)
        for kind, default in defaults.items()
    ]
    empty = {"integer": 0, "boolean": False, "string": "", "json": []}

    assert resolve(declared, empty) == (empty, {})
    assert resolve(declared, {}) == (defaults | {"json": [1]}, {})
    assert resolve(declared, dict.fromkeys([*defaults, "other"])) == resolve(declared, {})
