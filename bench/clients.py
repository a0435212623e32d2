"""What the SDK and MCP add to a call, and how soon a waiting client has a finished run."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from gofer import AsyncGofer, Gofer

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running
from .loopback import Response, serve
from .report import Record
from .sessions import row

_SAMPLES = 30
_HELD_S = 0.15  # so that the client is waiting when the run ends
_IMPORT = "import time; t = time.monotonic(); from gofer import Gofer; print(time.monotonic() - t)"

Call = Callable[[], object | Awaitable[object]]


async def timed(calls: dict[str, Call], count: int) -> dict[str, list[float]]:
    """They take turns, so that a change in load falls on all alike. The first round is dropped."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(1 + count):
        for name, call in calls.items():
            started = time.monotonic()
            if isinstance(result := call(), Awaitable):
                await result
            seconds[name].append(time.monotonic() - started)
    return {name: times[1:] for name, times in seconds.items()}


async def tool(mcp: Client, name: str, **arguments: object) -> dict[str, str]:
    result = await mcp.call_tool(name, arguments)
    if result.is_error:
        raise SystemExit(str(result.content))
    return dict(json.loads(result.content[0].text))


async def measure(agents: Agents, url: str, count: int) -> list[Record]:
    base_url, key = str(agents.http.base_url), agents.http.headers["x-api-key"]
    env = os.environ | {"GOFER_BASE_URL": base_url, "GOFER_API_KEY": key}
    command = str(Path(sys.executable).with_name("gofer"))
    agent_id = agents.save([{"block_type": "http_request", "label": "get", "url": f"{url}/held"}])
    sync = Gofer(base_url, key)
    async with (
        AsyncGofer(base_url, key) as aio,
        httpx2.AsyncClient(headers={"x-api-key": key}) as http,
        Client(streamable_http_client(f"{aio.base_url}/mcp", http_client=http)) as over_http,
        Client(StdioServerParameters(command=command, args=["mcp"], env=env)) as over_stdio,
    ):
        run_id = sync.run_agent(agent_id, wait=True).run_id
        meter.wait_until_quiet()
        calls: dict[str, Call] = {
            "bare httpx": lambda: agents.http.get(f"/v1/runs/{run_id}").json(),
            "Gofer": lambda: sync.get_run(run_id),
            "AsyncGofer": lambda: aio.get_run(run_id),
            "MCP over HTTP": lambda: tool(over_http, "get_run", run_id=run_id),
            "MCP over stdio": lambda: tool(over_stdio, "get_run", run_id=run_id),
        }
        seconds = await timed(calls, count)
        rows = [
            row(f"read a run: {name}", times)
            | {"added_ms": (median(times) - median(seconds["bare httpx"])) * 1000}
            for name, times in seconds.items()
        ]

        async def by_sdk() -> str:
            return (await aio.run_agent(agent_id, wait=True)).run_id

        async def by_mcp() -> str:
            return (await tool(over_http, "run_agent", agent_id=agent_id))["run_id"]

        for name, wait in (("the SDK", by_sdk), ("MCP", by_mcp)):
            lags = []
            for _ in range(count // 4):
                run_id, arrived = await wait(), time.time()
                finished_at = sync.get_run(run_id).finished_at
                assert finished_at
                lags.append(arrived - finished_at.timestamp())
            rows.append(row(f"a run's end reaches {name}", lags))
    return rows + await driving(sync, url, count // 4)


async def driving(gofer: Gofer, url: str, count: int) -> list[Record]:
    session_id = gofer.sessions.create(url=url).browser_session_id
    sights = []

    def fill() -> None:
        action = {"do": "fill", "ref": "1", "text": str(len(sights))}
        [result] = gofer.sessions.act(session_id, sights[-1].observation_id, action).results
        if result.error:
            raise SystemExit(result.text)

    calls: dict[str, Call] = {
        "observe a session": lambda: sights.append(gofer.sessions.observe(session_id)),
        "fill a field and observe": fill,
    }
    return [row(name, times) for name, times in (await timed(calls, count)).items()]


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    importing = [sys.executable, "-c", _IMPORT]
    _, *imports = (float(subprocess.check_output(importing)) for _ in range(1 + 2 * args.runs))

    def answer(_method: str, path: str, _body: bytes) -> Response:
        time.sleep(_HELD_S * (path == "/held"))
        return Response("<label>Name <input></label>")

    with running(args, "") as driver:
        rows = asyncio.run(measure(Agents(driver), serve(answer), _SAMPLES * args.runs))
    rows.append(row("import the SDK", imports))
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
