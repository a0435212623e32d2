"""A second api beside the stack's own, which these tests can stop and break."""

import asyncio
import signal
import socket
from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from gofer import Gofer, GoferError
from gofer_api.service import serve
from gofer_common import config
from gofer_common.bus import Bus
from gofer_common.db import Database
from gofer_common.errors import ConflictError
from gofer_common.platform import connect
from gofer_common.tables import Run


@pytest.fixture
async def second(stack, monkeypatch):
    # This process's environment must not replace the shared stack's.
    monkeypatch.setattr(config, "load_environment", AsyncMock())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with connect(stack.settings.model_copy(update={"port": port}), "api") as platform:
        yield platform


def url(platform):
    return f"http://127.0.0.1:{platform.settings.port}"


async def test_the_client_follows_a_run_across_a_restart(second, api, seed, caplog):
    run = await seed.run("running")
    handler = signal.getsignal(signal.SIGTERM)
    with Gofer(url(second), api.headers["x-api-key"]) as client:
        events = client.events(run.id)
        await seed.event(run, "thought", text="before\u2028it")
        async with serve(second):
            assert signal.getsignal(signal.SIGTERM) is handler
            assert (await asyncio.to_thread(next, events)).text == "before\u2028it"
        assert caplog.text == ""  # uvicorn logs an error if it had to wait for the stream

        rest = asyncio.create_task(asyncio.to_thread(list, events))
        await seed.event(run, "thought", text="after")
        await seed.finish(run)
        async with serve(second):
            after, final = await rest
        assert (after.text, final.run.status) == ("after", "failed")

        with pytest.raises(GoferError, match="doesn't answer"):
            list(client.events(run.id, patience_s=0))


async def test_health_names_the_server_that_is_down(second, api):
    async def health():
        reply = await asyncio.to_thread(api.get, f"{url(second)}/healthz")
        return reply.status_code, reply.json()["detail"].split()[0]

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        database = Database(f"postgresql://127.0.0.1:{deaf.getsockname()[1]}/gofer")
        async with serve(replace(second, db=database)):
            assert await health() == (503, "PostgreSQL")
            reply = await asyncio.to_thread(api.get, f"{url(second)}/v1/runs")
            assert (reply.status_code, "is away" in reply.json()["detail"]) == (503, True)
    bus = Bus(second.settings, "api", second.telemetry)
    await bus.connect()
    async with serve(replace(second, bus=bus)):
        await bus.connection.close()
        assert await health() == (503, "NATS")


async def test_a_run_that_temporal_refuses_is_still_accepted(second, api, seed):
    settings = second.settings.model_copy(update={"temporal_namespace": "missing"})
    async with serve(replace(second, settings=settings)):
        reply = await asyncio.to_thread(
            api.post, f"{url(second)}/v1/run/tasks", json={"prompt": "Go"}
        )
    assert reply.json()["status"] == "queued"
    assert await seed.platform.db.get(Run, seed.org_id, reply.json()["run_id"], "run")


async def test_a_taken_port_is_named(second):
    with (
        socket.create_server(("127.0.0.1", second.settings.port)),
        pytest.raises(ConflictError, match=f"{second.settings.port} .address already in use"),
    ):
        async with serve(second):
            pass


async def test_a_replica_that_has_served_mcp_stops_cleanly(second, api, seed, caplog):
    run = await seed.run(output={"total": 12})
    params = {"name": "get_run", "arguments": {"run_id": run.id}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    async with serve(second):  # it has seen no `initialize`
        reply = await asyncio.to_thread(api.post, f"{url(second)}/mcp", json=call)
    assert r"{\"total\":12}" in reply.text
    assert caplog.text == ""
