"""A run with a small and with a large output, from its start to its result, by each interface."""

from __future__ import annotations

import asyncio
import json
import subprocess
import sys
from collections.abc import Awaitable
from pathlib import Path
from statistics import median
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from gofer import Gofer

from .. import isolation
from ..clients import Call, timed, tool
from ..report import Record
from .world import World, records


async def measure(world: World, count: int, runs: int) -> list[Record]:
    agents = world.agents
    base_url, key = str(agents.http.base_url).rstrip("/"), agents.http.headers["x-api-key"]
    agent_id, sdk = agents.save(world.fetching(records(count))), Gofer(base_url, key)
    command = [Path(sys.executable).with_name("gofer"), "agent", "run", agent_id, "--json"]
    env = isolation.environment(world.folder) | {"GOFER_BASE_URL": base_url, "GOFER_API_KEY": key}
    results: dict[str, Any] = {}

    def by_rest() -> Any:
        agents.wait(run_id := agents.start(agent_id))
        return agents.http.get(f"/v1/runs/{run_id}").json()

    def by_cli() -> Any:
        return json.loads(
            subprocess.run(
                command, env=env, cwd=world.folder, capture_output=True, check=True
            ).stdout
        )

    def keeping(name: str, call: Call) -> Call:
        async def kept() -> None:
            result = call()
            results[name] = await result if isinstance(result, Awaitable) else result

        return kept

    async with (
        httpx2.AsyncClient(headers={"x-api-key": key}, timeout=600) as http,
        Client(streamable_http_client(f"{base_url}/mcp", http_client=http)) as mcp,
    ):
        calls: dict[str, Call] = {
            "REST": by_rest,
            "SDK": lambda: vars(sdk.run_agent(agent_id, wait=True)),
            "MCP": lambda: tool(mcp, "run_agent", agent_id=agent_id),
            "CLI": by_cli,
        }
        seconds = await timed({name: keeping(name, call) for name, call in calls.items()}, runs)
    if failed := [name for name, run in results.items() if run["status"] != "completed"]:
        raise SystemExit(f"The run did not complete by {failed}")
    return [
        {
            "interface": name,
            "output_rows": count,
            "seconds": median(times),
            "whole_output": f"'R{count - 1}'" in str(results[name].get("output")),
        }
        for name, times in seconds.items()
    ]


def costs(world: World, runs: int) -> list[Record]:
    return [row for count in (10, 100_000) for row in asyncio.run(measure(world, count, runs))]
