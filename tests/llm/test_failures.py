import socket
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from gofer_common.contracts.llm import RouteQuery
from gofer_common.errors import ModelError
from gofer_common.http_headers import seconds_to_wait
from gofer_llm import retries
from tests.llm.provider import Fail, Hang, Raw, Say

KEY = "sk-0123456789abcdef"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, which are recorded instead of taken."""
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(retries, "asyncio", SimpleNamespace(sleep=sleep))
    return taken


async def failure(rig):
    with pytest.raises(ModelError) as error:
        await rig.ask()
    return str(error.value)


def fallback(provider, name="spare"):
    return {"model": name, "base_url": provider.url}


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("0.25", 0.25),
        ("Tue, 01 Jan 2030 00:00:09 GMT", 9),
        ("Tue Jan  1 00:00:09 2030", 9),
        ("Mon, 01 Jan 2029 00:00:00 GMT", 0),
        *[(nonsense, None) for nonsense in ("", "soon", "-1", "nan")],
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert seconds_to_wait(header, datetime(2030, 1, 1, tzinfo=UTC)) == seconds


async def test_a_passing_failure_is_retried_after_the_wait_that_it_asks_for(rig, model, pauses):
    rig.provider.script = [Fail(429, headers={"retry-after": "7"}), Fail(529, headers={}), Say("1")]
    assert (await rig.ask()).text == "1"
    assert pauses[0] == 7
    assert 1 <= pauses[1] <= 1.5
    assert len(await rig.rows()) == 1


async def test_a_long_wait_moves_to_the_fallback(rig, model, spare, pauses):
    await rig.configure(GOFER_MODEL_ROUTES={"default": [fallback(spare)]})
    rig.provider.script = [Fail(429, headers={"retry-after": "30"})]
    assert (await rig.ask()).model == "spare"
    assert (len(rig.provider.received), pauses) == (1, [])
    assert [row.model for row in await rig.rows()] == ["spare"]


async def test_the_last_model_waits_longer_but_not_for_ever(rig, pauses):
    rig.provider.script = [Fail(429, headers={"retry-after": s}) for s in ("30", "3600")]
    assert "asks for a wait of 3,600 s" in await failure(rig)
    assert pauses == [30]


async def test_fallbacks_go_in_order_and_every_failure_is_reported(rig, spare):
    keyless = {**fallback(spare, "third"), "key": "GROQ_API_KEY"}
    route = [fallback(spare, "second"), keyless, fallback(spare, "fourth")]
    await rig.configure(GOFER_MODEL_ROUTES={"default": route})
    rig.provider.script, spare.script = [Fail(503, "Busy.")], [Fail(404, "Unknown model.")]
    message = await failure(rig)
    assert len(rig.provider.received) == retries.ATTEMPTS
    assert [request.body["model"] for request in spare.received] == ["second", "fourth"]
    assert "local-model failed (HTTP 503: Busy)" in message
    assert "third needs a key: set GROQ_API_KEY" in message
    assert "`model` in the route 'default' of GOFER_MODEL_ROUTES" in message


@pytest.mark.parametrize(
    ("status", "advice"),
    [
        (400, "Check GOFER_MODEL and GOFER_MODEL_BASE_URL"),
        (401, "Check GOFER_MODEL_API_KEY"),
        (403, "Check GOFER_MODEL_API_KEY"),
        (404, "Check GOFER_MODEL and GOFER_MODEL_BASE_URL"),
    ],
)
async def test_a_refusal_names_the_setting_and_is_not_retried(rig, model, status, advice):
    await rig.configure(GOFER_MODEL_API_KEY=KEY)
    rig.provider.script = [Fail(status, f"Not with the key {KEY}.")]
    message = await failure(rig)
    assert advice in message
    assert KEY[-8:] not in message
    assert len(rig.provider.received) == 1


async def test_a_server_that_wants_a_key_says_where_to_set_it(rig):
    rig.provider.script = [Fail(401)]
    assert await failure(rig) == "local-model wants a key (HTTP 401). Set GOFER_MODEL_API_KEY."


async def test_each_attempt_has_the_time_out(rig, model):
    await rig.configure(GOFER_MODEL_TIMEOUT="0.1")
    rig.provider.script = [Hang()]
    assert "no answer in 0.1 s. To wait longer, raise GOFER_MODEL_TIMEOUT" in await failure(rig)


async def test_the_deadline_covers_every_attempt(rig):
    await rig.configure(GOFER_MODEL_TIMEOUT="1800", GOFER_MODEL_ROUTES={"default": ["ollama/b"]})
    route = await rig.gateway.route(RouteQuery(org_id=rig.run.org_id))
    assert route.models == ["local-model", "ollama/b"]
    assert route.deadline_s > 2 * retries.ATTEMPTS * 1800


async def test_a_dead_address_is_named(rig, model):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        await rig.configure(GOFER_MODEL_BASE_URL=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert (await failure(rig)).endswith("Check GOFER_MODEL_BASE_URL.")


@pytest.mark.parametrize("body", ["<html>Welcome</html>", "{}", '{"choices": []}'])
async def test_an_address_that_is_no_model_is_named(rig, model, body):
    rig.provider.script = [Raw(body)]
    assert "GOFER_MODEL_BASE_URL" in await failure(rig)


async def test_an_unknown_bare_name_says_how_to_write_it(rig):
    await rig.configure(GOFER_MODEL_BASE_URL=None)
    assert "Write GOFER_MODEL as provider/model" in await failure(rig)
