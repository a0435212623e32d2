"""Input past a limit is refused by name, by services that have little memory to spare.

The tests beside each limit's code try its edges.
"""

import gzip
import io
import json
import resource
import zipfile

import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.api.seeding import agent_file
from tests.guards.ways_out import WAYS, Tenant
from tests.support import agents
from tests.support.agents import block
from tests.support.site import Response

MB = 2**20
SPARE_MB, CPU_S = 400, 6
JSON = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
BODIES = {
    "large": (lambda: (b" " * MB for _ in range(16)), "limit of 4 MB"),
    "deep": (lambda: b"[" * MB, "more than 64 levels"),
    "many": (lambda: json.dumps([0] * 50_000), "50,000 values"),
}


@pytest.fixture
def capped(stack, api):
    """Caps the process of the five services, and checks its processor time and health after."""
    services = psutil.Process(stack.process.pid)
    before, cpu_s = services.rlimit(resource.RLIMIT_DATA), sum(services.cpu_times()[:2])
    services.rlimit(resource.RLIMIT_DATA, (services.memory_info().data + SPARE_MB * MB, before[1]))
    try:
        yield
        assert api.get("/healthz").is_success
        assert sum(services.cpu_times()[:2]) - cpu_s < CPU_S
    finally:
        services.rlimit(resource.RLIMIT_DATA, before)


def with_bodies(api):
    paths = api.get("/openapi.json").json()["paths"]
    return [
        (method, path.replace("{", "").replace("}", ""))
        for path in paths
        for method, operation in paths[path].items()
        if "application/json" in operation.get("requestBody", {}).get("content", ())
    ]


def test_every_route_has_the_limits_on_a_body(api, capped):
    for method, path in [*with_bodies(api), ("post", "/mcp")]:
        reply = api.request(method, path, content=b"[" * 1000, headers=JSON)
        assert (reply.status_code, "more than 64 levels" in reply.text) == (422, True), path


@pytest.mark.parametrize("path", ["/v1/agents", "/auth/sign-in", "/operator/organizations", "/mcp"])
@pytest.mark.parametrize("kind", BODIES)
def test_a_body(api, capped, path, kind):
    content, named = BODIES[kind]
    assert named in api.post(path, content=content(), headers=JSON).json()["detail"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/run/tasks", lambda: {"error_code_mapping": dict.fromkeys(range(300_000), 0)}),
        ("/v1/run/tasks", lambda: dict.fromkeys(range(49_000), 0)),
        ("/v1/agents", lambda: {"json_definition": agent_file(*[{}] * 100_000)}),
        ("/auth/sign-in", lambda: dict.fromkeys(range(300_000), 0)),
        ("/mcp", lambda: [0] * 200_000),
    ],
)
def test_a_body_with_very_many_faults_gets_a_short_answer(api, capped, path, body):
    content = json.dumps(body(), separators=(",", ":"))
    reply = api.post(path, content=content, headers=JSON | {"x-gofer-csrf": "1"})
    assert reply.is_client_error
    assert len(reply.content) < 100_000


def test_an_upload(api, capped):
    def form():
        yield b'--b\r\ncontent-disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield from (bytes(MB) for _ in range(40))

    multipart = {"content-type": "multipart/form-data; boundary=b"}
    assert "limit of 30 MB" in api.post("/v1/upload_file", content=form(), headers=multipart).text
    many = [("file", ("a", b"a"))] * 2000
    assert "Too many files" in api.post("/v1/upload_file", files=many).text


@pytest.mark.parametrize(
    "head",
    [
        {"params": {"search_key": "a" * 63_000}},
        {"headers": {"x-long": "a" * MB}},
        {"headers": {f"x-{n}": "a" * 100 for n in range(700)}},
    ],
    ids=["query", "long header", "many headers"],
)
def test_an_address_and_headers(api, capped, head):
    reply = api.get("/v1/runs", **head)
    assert (reply.status_code, "limit of 60 KB" in reply.json()["detail"]) == (431, True)
    assert api.get("/v1/runs", headers={"x-long": "a" * 50_000}).is_success


@pytest.mark.parametrize(
    ("text", "named"),
    [(ALIASES, "aliases written out"), ("[" * 100_000, "64 levels"), ("a" * MB, "500,000")],
    ids=["aliases", "deep", "large"],
)
@pytest.mark.parametrize("path", ["/v1/agents", "/v1/agents/check"])
def test_yaml(api, capped, path, text, named):
    assert named in api.post(path, json={"yaml_definition": text}).text


@pytest.mark.parametrize(
    ("template", "named"),
    [
        ("{{ 'a' * 10**10 }}", "50,000,000"),
        ("{{ 9 ** (9 ** 9) }}", "bits"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "templ"),
    ],
    ids=["text", "number", "loops"],
)
def test_a_template(api, capped, site, template, named):
    call = block("http_request", "call", method="POST", url=site.url, body={"a": template})
    assert named in agents.run(api, agents.save(api, [call]))["failure_reason"]
    assert not site.requests


def test_a_regular_expression(api, capped):
    schema = {"type": "string", "pattern": "(a{1000}){1000}"}
    task = {"prompt": "Read", "data_extraction_schema": schema}
    assert "repeats too much" in api.post("/v1/run/tasks", json=task).text


def test_a_zip(api, capped):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.csv", "a")
        archive.filelist[0].file_size = 2**31 - 2  # as its directory says
    upload = api.post("/v1/upload_file", files={"file": ("a.zip", content.getvalue())}).json()
    read = block("file_url_parser", "read", file_url="{{ f }}")
    agent_id = agents.save(api, [read], [agents.parameter("f", "file_url")])
    assert "expands to" in agents.run(api, agent_id, f=upload["s3_uri"])["failure_reason"]


@pytest.mark.parametrize("way", ["http_block", "file_to_parse", "totp_url", "borrowed_browser"])
def test_an_answer_that_is_compressed_twice(stack, api, site, capped, way):
    twice = gzip.compress(gzip.compress(bytes(MB)) * 1000)
    site.answer = lambda _: Response(twice, headers={"Content-Encoding": "gzip, gzip"})
    assert "compressed more than once" in WAYS[way](Tenant(stack, api, site, None), site.url)


def test_a_message_to_the_live_view(stack, api, request):
    path = f"/v1/browser_sessions/{api.post('/v1/browser_sessions').json()['browser_session_id']}"
    request.addfinalizer(lambda: api.post(f"{path}/close"))
    request.getfixturevalue("capped")  # only now: Chromium would inherit the cap
    key = {"x-api-key": api.headers["x-api-key"]}
    url = f"ws://127.0.0.1:{stack.port}{path}/live"
    with (
        connect(url, additional_headers=key, proxy=None) as live,
        pytest.raises(ConnectionClosed, match=r"1009.*limit of 1048576 bytes"),
    ):
        live.send(iter(["a" * MB, "a"]))
        while True:
            live.recv(30)
