"""A schema from a goal, and a block from a cURL command."""

import json

import pytest
from sqlmodel import select

from gofer_api.curl.block import from_command
from gofer_common.tables import ModelCall
from tests.support import agents

URL = "https://a.test/x?a[]=1&b=%20"
DATA = {"say": 'it\'s "é😀!"\n50%a & \\'}
COPIED = {
    "chrome": r"""curl 'https://a.test/x?a\[\]=1&b=%20' \
  -H 'content-type: application/json' \
  -b 'a=1; b=2' \
  --data-raw $'{"say":"it\'s \\"é😀\u0021\\"\\n50%a & \\\\"}'""",
    "firefox": r"""curl 'https://a.test/x?a[]=1&b=%20' --globoff --compressed -X POST \
  -H 'content-type: application/json' -H 'Cookie: a=1; b=2' \
  --data-raw $'{"say":"it\'s \\"\xe9\ud83d\ude00\041\\"\\n50%a & \\\\"}'""",
    "safari": r"""curl 'https://a.test/x?a[]=1&b=%20' \
-X 'POST' \
-H 'content-type: application/json' \
-H 'Cookie: a=1; b=2' \
--data-binary $'{"say":"it\'s \\"\xc3\xa9😀!\\"\\n50%a & \\\\"}'""",
    "cmd": r"""curl ^"https://a.test/x?a^\[^\]=1^&b=^%^20^" ^
  -H ^"content-type: application/json^" ^
  -b ^"a=1; b=2^" ^
  --data-raw ^"^{^\^"say^\^":^\^"it's ^\^\^\^"^é^😀^!^\^\^\^"^\^\n50^%^a ^& ^\^\^\^\^\^"^}^"
""".replace("\n", "\r\n"),
    "cmd, with plain quotes": r"""curl --url "https://a.test/x?a[]=1&b=%20" ^
  -H "content-type: application/json" -b a=1 -b b=2 ^
  -d "{""say"":\"it's \\\"é😀!\\\"\n50%a & \\\\\"}"
""",
}


@pytest.mark.parametrize("source", COPIED)
def test_commands_as_browsers_copy_them(source):
    headers = {"content-type": "application/json", "Cookie": "a=1; b=2"}
    fields = {"method": "POST", "url": URL, "headers": headers, "body": DATA, "files": {}}
    assert from_command(COPIED[source]) == ({"block_type": "http_request", **fields}, [])


@pytest.mark.parametrize(
    ("options", "fields", "warning"),
    [
        ("-G -d a=1 --data-urlencode 'b=x y&'", {"url": "http://a.test?a=1&b=x+y%26"}, None),
        ("-sSXPUT -d a=1 -d b=2", {"method": "PUT", "body": "a=1&b=2"}, None),
        ("-u ada:pw", {"headers": {"Authorization": "Basic YWRhOnB3"}}, None),
        ("--json '[1]' -m 5", {"method": "POST", "body": [1], "timeout": 5}, None),
        ("-F a=1 -F a=2 -F 'f=@/x/a.pdf;type=a/b'", {"body": {"a": ["1", "2"]}}, "was not read"),
        ("-d @notes.txt", {"body": ""}, "was not read"),
        ("-b jar.txt", {"headers": {}}, "was not read"),
        ("-x http://proxy.test", {"url": "http://a.test"}, "--proxy is not supported"),
        ("--novel", {"method": "GET"}, "--novel is not supported"),
        ('-H "X: $(date) $A"', {"headers": {"X": "$(date) $A"}}, "kept as text"),
        ("| jq -X PUT", {"method": "GET"}, "was left out"),
    ],
)
def test_options(options, fields, warning):
    block, warnings = from_command(f"curl a.test {options}")
    assert {name: block[name] for name in fields} == fields
    assert [warning in each for each in warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("wget a.test", "must start with curl"),
        ("curl 'a.test", "never closed"),
        ("curl file:///a", "no http://"),
        ("curl a.test -H", "has no value"),
    ],
)
def test_a_bad_command_is_named(api, command, fault):
    reply = api.post("/v1/curl/import", json={"command": command})
    assert (reply.status_code, fault in reply.json()["detail"]) == (422, True)


BRACES = "{{ 7*7 }} {% endraw %} {# a #} {{{"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", json.dumps({BRACES: [BRACES]}, separators=(",", ":"))),
        ("application/json", '{"a":10.10,"b":0.12345678901234567890123,\r\n"c":{"d":1e3}}'),
        ("application/json", '{"a":1,"a":"{{b}}"}'),
        ("application/json", '{"password":123456,"token":"a-secret-1"}'),
        ("application/json", '{"n":1.0e1,"api_keys":["a-secret-1"],"u.token":"a-secret-12"}'),
        ("text/plain", f"{BRACES}\r\nb\n"),
        ("application/xml", f"<a>{BRACES}\r\n</a>"),
        ("application/x-www-form-urlencoded", "a={{b}}&c=%20"),
    ],
)
def test_an_imported_block_sends_what_was_pasted(api, site, kind, body):
    site["POST /in"] = "ok"
    escaped = body.replace("\r", "\\r")
    command = f"curl '{site.url}/in?q={{{{q}}}}' -H 'X: {BRACES}' -H 'Content-Type: {kind}'"
    reply = api.post("/v1/curl/import", json={"command": f"{command} --data-raw $'{escaped}'"})
    run = agents.complete(api, agents.save(api, [reply.json()["block"] | {"label": "call"}]))
    echoed = json.dumps(run["output"]["call_output"]["request_body"])
    assert ":123456" not in echoed and "a-secret-1" not in echoed
    [request] = site.received("/in")
    assert (request.query["q"], request.headers["x"]) == ("{{q}}", BRACES)
    assert request.body.decode() == body


async def test_a_schema_is_generated_repaired_and_accounted_for(api, model, seed):
    good = {"type": "object", "properties": {"total": {"type": "number"}}}
    bad = {"type": "object", "properties": {"total": {"type": "money"}}}
    model.brain = lambda view: {"schema": good if "'money' is not" in view.text else bad}
    reply = api.post("/v1/schemas/generate", json={"goal": "The invoice's total"})
    assert reply.json() == {"data_schema": good}
    assert "The invoice's total" in model.views[0].text
    org_id = (await seed.run()).org_id
    calls = await seed.platform.db.all(select(ModelCall).where(ModelCall.org_id == org_id))
    assert [(call.run_id, call.purpose) for call in calls] == [(None, "schema")] * 2

    model.brain = lambda view: {"schema": {"total": 1}}
    reply = api.post("/v1/schemas/generate", json={"goal": "The total"})
    assert (reply.status_code, "no usable reply" in reply.text) == (502, True)


def test_a_schema_needs_a_goal_and_a_model(api):
    assert api.post("/v1/schemas/generate", json={"goal": " "}).status_code == 422
    reply = api.post("/v1/schemas/generate", json={"goal": "The total"})
    assert (reply.status_code, "model" in reply.text) == (502, True)
