"""Input that is too large, too deep or can't be stored."""

import pytest

JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (rb'{"prompt": "a\u0000b"}', "NUL character at $.prompt"),
        (rb'{"prompt": "a", "error_code_mapping": {"\u0000": "b"}}', "NUL character"),
        (rb'{"prompt": "a\ud800"}', "not valid JSON"),
        (b'{"prompt": "\xff"}', "not valid JSON"),
        (b'{"prompt": ', "not valid JSON"),
        (b'{"prompt": "a", "data_extraction_schema": {"a": NaN}}', "not finite"),
        (b'{"prompt": "a", "data_extraction_schema": {"a": 1e999}}', "not finite"),
        pytest.param(b"[" * 65 + b"]" * 65, "more than 64 levels", id="deep"),
        pytest.param(b"[" * 100_000, "more than 64 levels", id="very-deep"),
        pytest.param(b'{"prompt": "%s"}' % (b"a" * 100_001), "100000 characters", id="long"),
        (b"[]", "valid dictionary"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(api, body, named):
    reply = api.post("/v1/run/tasks", content=body, headers=JSON)
    assert reply.status_code == 422
    assert named in reply.text
    assert api.get("/v1/runs").json() == []


def test_a_form_is_told_to_be_json(api):
    reply = api.post("/v1/run/tasks", data={"prompt": "a"})
    assert reply.status_code == 422
    assert "application/json" in reply.json()["detail"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused_whether_or_not_it_says_its_length(api, declared):
    chunks = [b" " * 2**20] * 5
    content = b"".join(chunks) if declared else iter(chunks)
    reply = api.post("/v1/run/tasks", content=content, headers=JSON)
    assert reply.status_code == 413
    assert "4 MB" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/runs/a%00", 422),
        ("/v1/runs?search_key=%00", 422),
        ("/v1/runs/%ED%A0%80", 404),
        ("/v1/runs?search_key=%ED%A0%80", 200),
        ("/v1/runs?page=0", 422),
        ("/v1/audit?since=0001-01-01T00:00:00%2B23:59", 422),
        ("/v1/runs?page=99999999999999999999", 422),
        ("/v1/runs?status=sleeping", 422),
        ("/v1/nothing", 404),
    ],
)
def test_odd_addresses_get_json_answers(api, path, status):
    reply = api.get(path)
    assert reply.status_code == status
    assert reply.is_success or reply.json()["detail"]
