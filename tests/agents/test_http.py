import base64
import gzip
import json
import socket
import threading
from email import message_from_bytes

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.site import Response, attachment, redirect

KEY = "sk-l1ve/Key+9"


def http(label, url, method="GET", **fields):
    return block("http_request", label, url=url, method=method, **fields)


def answer(value, status=200):
    return Response(json.dumps(value), status, {"Content-Type": "application/json"})


def echo(request):
    return answer(
        {"headers": request.headers, "query": request.query, "body": request.body.decode()}
    )


def run(api, *blocks, **inputs):
    kinds = [
        parameter(key, "string" if isinstance(v, str) else "json") for key, v in inputs.items()
    ]
    return agents.run(api, agents.save(api, list(blocks), kinds), **inputs)


def outputs(result):
    assert result["status"] == "completed", result["failure_reason"]
    return result["output"]


def test_values_go_into_the_url_headers_and_body_as_data(api, site):
    site["POST /a%2Fb%20%22%26"] = answer({"id": 7}, 201)
    site["PUT /text"] = site["POST /form"] = site["POST /xml"] = Response("ok")
    text = 'a/b "&'
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    result = run(
        api,
        http(
            "a",
            site.url + "/{{ text }}?q={{ text }}",
            "post",
            headers={"X-Text": "{{ text }}", "Content-Length": 1},
            body={"text": "{{ text }}", "rows": "{{ rows }}", "n": "{{ rows[0] | json }}"},
        ),
        http("b", site.url + "/text", "PUT", body='{"t": "{{ text }}", "id": {{ a.body.id }}}'),
        http("c", site.url + "/form", "POST", headers=form, body={"t": "{{ text }}", "n": 1}),
        http("d", site.url + "/form", "POST", headers=form, body="t={{ text }}&n=1"),
        http(
            "e",
            site.url + "/xml",
            "POST",
            headers={"content-type": "text/xml"},
            body="<t>{{ text }}</t>",
        ),
        text=text,
        rows=[1, 2],
    )
    output = outputs(result)["a_output"]
    first, second, *_, xml = site.requests
    assert (first.query, first.headers["x-text"]) == ({"q": text}, text)
    assert (
        json.loads(first.body) == output["request_body"] == {"text": text, "rows": [1, 2], "n": 1}
    )
    assert json.loads(second.body) == {"t": text, "id": 7}
    assert second.headers["content-type"] == "application/json"
    assert site.posted("/form") == [{"t": text, "n": "1"}] * 2
    assert xml.body == b"<t>a/b &quot;&amp;</t>"
    assert (output["status_code"], output["body"], output["response_body"]) == (
        201,
        *[{"id": 7}] * 2,
    )
    assert output["response_headers"]["content-type"] == "application/json"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"headers": {"X-A": "{{ v }}"}}, "The header X-A would hold a line break"),
        ({"body": {"a": "{{ v.b }}"}}, "v has no field b"),
        ({"files": {"f": "SKYVERN_DOWNLOAD_DIRECTORY/none.pdf"}}, "no file named none.pdf"),
        ({"files": {"f": "{{ v }}"}}, "is no file"),
    ],
)
def test_a_bad_value_fails_the_block_before_anything_is_sent(api, site, fields, cause):
    result = run(api, http("a", site.url, "POST", **fields), v="a\r\nX-Admin: 1")
    assert (result["status"], site.requests) == ("failed", [])
    assert cause in result["failure_reason"]


def test_a_rejected_request_fails_with_its_response_and_is_not_repeated(api, site):
    site["POST /pay"] = answer({"error": "no funds"}, 402)
    retry = {"retry_on": [{"status": "failed"}]}
    agent = agents.save(api, [http("a", site.url + "/pay", "POST")], retry_policy=retry)
    result = agents.run(api, agent)
    assert (result["status"], result["attempt"], len(site.requests)) == ("failed", 2, 1)
    assert "status 402" in result["failure_reason"]
    assert "was not repeated" in result["failure_reason"]
    assert result["output"]["a_output"]["body"] == {"error": "no funds"}


def test_a_request_that_never_left_just_fails(api):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = run(api, http("a", f"http://127.0.0.1:{closed.getsockname()[1]}", "POST"))
    assert result["status"] == "failed"
    assert "Nothing answers at" in result["failure_reason"]


@pytest.mark.parametrize(("how", "verdict", "sent"), [("breaks", "yes", 1), ("hangs", "no", 2)])
def test_a_request_with_no_answer_waits_for_a_person(api, site, how, verdict, sent):
    over = threading.Event()

    def pay(request):
        if len(site.requests) == 1:
            over.wait(30 if how == "hangs" else 0)
            raise ConnectionError
        return answer({})

    site["POST /pay"] = pay
    run_id = agents.start(api, agents.save(api, [http("a", site.url + "/pay", "POST", timeout=1)]))
    with api.stream("GET", f"/v1/runs/{run_id}/events", timeout=60) as events:
        next(line for line in events.iter_lines() if '"paused"' in line)
    over.set()
    [pause] = api.get(f"/v1/runs/{run_id}/pauses").json()
    assert f"POST {site.url}/pay" in pause["question"]
    api.post(f"/v1/runs/{run_id}/pauses/{pause['pause_id']}", json={"answer": verdict})
    output = outputs(runs.wait(api, run_id))["a_output"]
    assert (len(site.requests), "confirmed_by_person" in output) == (sent, verdict == "yes")


def test_written_secrets_are_sealed_sent_and_scrubbed(api, stack, site, new_site):
    site["POST /echo"] = site["/echo"] = echo
    blocks = [
        http(
            "a",
            site.url + "/echo?api_key=sk-l1ve%2FKey%2B9",
            "POST",
            headers={"Authorization": f"Bearer {KEY}"},
            body={"password": 'pa"ss\\word'},
        ),
        http("b", f"http://me:hunter22@127.0.0.1:{site.port}/echo"),
    ]
    agent_id = agents.save(api, blocks)
    result = agents.complete(api, agent_id)
    first, second = site.requests
    assert (first.query, first.headers["authorization"]) == ({"api_key": KEY}, f"Bearer {KEY}")
    assert json.loads(first.body) == {"password": 'pa"ss\\word'}
    login = base64.b64encode(b"me:hunter22").decode()
    assert second.headers["authorization"] == f"Basic {login}"
    stored = api.get(f"/v1/agents/{agent_id}").json()
    shown = json.dumps([stored, result, api.get(f"/v1/runs/{result['run_id']}/timeline").json()])
    assert [secret for secret in ("l1ve", "ss\\\\", "hunter22", login) if secret in shown] == []

    other = new_site()
    moved = json.loads(json.dumps(stored).replace(site.url, other.url))
    reply = api.post(f"/v1/agents/{agent_id}", json={"json_definition": moved})
    assert reply.json()["warnings"] == []
    assert f"may go only to {site.url}" in agents.run(api, agent_id)["failure_reason"]
    assert other.requests == []

    with stack.client(stack.new_org()) as stranger:
        refusal = stranger.post("/v1/agents", json={"json_definition": stored})
    assert refusal.status_code == 422
    assert "This organization has no credential or secret" in refusal.text


def test_no_secret_follows_a_redirect_to_another_origin(api, site, new_site):
    other = new_site()
    other["/file"] = site["/home"] = Response("ok")
    site["/same"], site["/away"] = redirect("/home"), redirect(other.url + "/file")
    site["POST /again"] = Response(status=307, headers={"Location": other.url})
    site["/tell"] = lambda request: redirect(f"{other.url}/?k={request.query['token']}")
    headers = {"X-Api-Key": KEY, "Cookie": "session=abc", "X-Plain": "1"}
    result = run(
        api,
        http("same", site.url + "/same", headers=headers),
        http("away", site.url + "/away", headers=headers),
        http("stay", site.url + "/away", follow_redirects=False, continue_on_failure=True),
        http("body", site.url + "/again", "POST", body={"token": KEY}, continue_on_failure=True),
        http("url", site.url + "/tell?token=t0ps3cret", continue_on_failure=True),
    )
    [home], [abroad] = site.received("/home", "GET"), other.requests
    assert (home.headers["x-api-key"], home.headers["cookie"]) == (KEY, "session=abc")
    assert abroad.headers.keys() & {"x-api-key", "cookie", "x-plain"} == {"x-plain"}
    output = outputs(result)
    assert output["stay_output"]["status_code"] == 303
    for label in ("body_output", "url_output"):
        assert "would take a secret there" in output[label]["failure_reason"]


def test_a_token_in_a_response_is_sealed_for_later_blocks(api, site):
    login = {"username": "ada", "password": "c0rrect horse"}
    credential = {"name": "api", "credential_type": "password", "credential": login}
    credential_id = api.post("/v1/credentials", json=credential).json()["credential_id"]
    site["POST /token"] = lambda request: answer(
        {"data": [{"token": (token := f"t0ken-{request.query['n']}-x")}], "note": f"Use {token}"}
    )
    site["/me"] = echo
    sign_in = http(
        "a",
        site.url + "/token?n={{ current_value }}",
        "POST",
        body={"user": "{{ login.username }}", "password": "{{ login.password }}"},
        secret_response_paths=["data[0].token"],
    )
    use = http("b", site.url + "/me?t={{ a.body.data[0].token }}")
    loop = block(
        "for_loop",
        "l",
        loop_variable_reference="[1, 2, 3]",
        max_parallel=3,
        loop_blocks=[sign_in, use],
    )
    mistyped = http("c", site.url + "/token?n=4", "POST", secret_response_paths=["data.tokn"])
    named = {"parameter_type": "credential", "key": "login", "credential_id": credential_id}
    result = agents.run(api, agents.save(api, [loop, mistyped], [named]))
    assert json.loads(site.requests[0].body) == {"user": "ada", "password": "c0rrect horse"}
    used = sorted(request.query["t"] for request in site.received("/me", "GET"))
    assert used == ["t0ken-1-x", "t0ken-2-x", "t0ken-3-x"]
    assert "no text or number at data.tokn" in result["failure_reason"]
    assert "t0ken" not in json.dumps(result)
    assert "c0rrect" not in json.dumps(result)


def test_files_are_saved_and_uploaded(api, stack, site):
    site["/report"] = attachment("report.csv", b"a,b\n")
    site["/logo.png"] = Response(b"\x89PNG")
    site["/moved"] = redirect("/logo.png")
    site["POST /in"] = Response("ok")
    upload = api.post("/v1/upload_file", files={"file": ("note.txt", b"note")}).json()
    uploads = {
        "saved": "{{ a.file_path }}",
        "linked": "{{ a.downloaded_files[0].url }}",
        "given": "note",
        "fetched": site.url + "/moved",
    }
    agent_id = agents.save(
        api,
        [
            http("a", site.url + "/report", save_response_as_file=True, download_filename="../q1"),
            http("b", site.url + "/in", "POST", files=uploads, body={"n": 1}),
        ],
        [parameter("note", "file_url")],
    )
    result = agents.complete(api, agent_id, note=upload["s3_uri"])
    [file], [posted] = result["downloaded_files"], site.received("/in")
    assert (file["filename"], api.get(file["url"]).content) == ("_q1.csv", b"a,b\n")
    head = f"content-type: {posted.headers['content-type']}\r\n\r\n".encode()
    assert [
        (part.get_filename(), part.get_payload(decode=True))
        for part in message_from_bytes(head + posted.body).get_payload()
    ] == [
        (None, b"1"),
        *[("_q1.csv", b"a,b\n")] * 2,
        ("note.txt", b"note"),
        ("logo.png", b"\x89PNG"),
    ]

    with stack.client(stack.new_org()) as stranger:
        for reference in upload.values():
            result = run(stranger, http("a", site.url + "/in", "POST", files={"f": reference}))
            assert "organization" in result["failure_reason"]
    assert len(site.received("/in")) == 1


def test_a_large_response_passes_to_the_next_block_and_a_larger_one_is_refused(api, site):
    rows = [{"id": index, "text": "x" * 180} for index in range(100_000)]
    site["/rows"], site["POST /rows"] = answer(rows), Response("ok")
    site["/bomb"] = Response(
        gzip.compress(bytes(50 * 1024**2), 1), headers={"Content-Encoding": "gzip"}
    )
    result = run(
        api,
        http("a", site.url + "/rows"),
        http("b", site.url + "/rows", "POST", body={"rows": "{{ a.body }}"}),
        http("c", site.url + "/bomb"),
    )
    assert json.loads(site.received("/rows")[0].body) == {"rows": rows}
    assert "larger than the limit of 41,943,040 bytes" in result["failure_reason"]
