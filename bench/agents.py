"""What the interpreter itself costs: a block, a long loop, a large output and a cancel."""

from __future__ import annotations

import asyncio
import json
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from playwright.sync_api import Browser, Page
from temporalio.client import Client

from gofer_cli.stack.home import Home

from . import isolation, meter, options, report
from .drivers.gofer import Driver, running
from .loopback import Response, serve
from .report import Record

_CHAIN = 40
_BLOB = json.dumps({"blob": "x" * 20_000_000})


class RunError(Exception):
    pass


class Agents:
    def __init__(self, driver: Driver) -> None:
        client = json.loads((driver.home / "client.json").read_text())
        headers = {"x-api-key": client["api_key"]}
        self.http = httpx.Client(base_url=client["base_url"], headers=headers, timeout=600)
        self.home = Home(driver.home)

    def save(self, blocks: Sequence[Record], parameters: Sequence[Record] = ()) -> str:
        definition = {"parameters": parameters, "blocks": blocks}
        agent = {"title": "Bench", "workflow_definition": definition}
        saved = self.http.post("/v1/agents", json={"json_definition": agent})
        if saved.is_error:
            raise RunError(saved.text)
        return str(saved.json()["workflow_permanent_id"])

    def upload(self, path: Path) -> str:
        with path.open("rb") as file:
            uploaded = self.http.post("/v1/upload_file", files={"file": file}).raise_for_status()
        return str(uploaded.json()["s3_uri"])

    def studio(self, browser: Browser, **window: Any) -> Page:
        """A page with nothing cached, signed in to the Studio as a new member."""
        member = {"email": f"{uuid.uuid4().hex}@example.com"}
        link = self.http.post("/v1/members", json=member).raise_for_status().json()["link"]
        page = browser.new_page(base_url=str(self.http.base_url), **window)
        token = {"token": link.partition("#")[2]}
        page.request.post("/auth/link", data=token, headers={"x-gofer-csrf": "1"})
        return page

    def start(self, agent_id: str) -> str:
        started = self.http.post("/v1/run/agents", json={"agent_id": agent_id})
        return str(started.raise_for_status().json()["run_id"])

    def wait(self, run_id: str, status: str = "completed") -> None:
        *_, last = self.http.get(f"/v1/runs/{run_id}/events").text.split("\ndata:")
        run = json.loads(last.partition("\n")[0])["run"]
        if run["status"] != status:
            raise RunError(f"{run_id} is {run['status']}: {run['failure_reason']}")

    def seconds(self, blocks: list[dict[str, Any]], runs: int) -> float:
        """From the API call to the result."""
        agent_id, times = self.save(blocks), []
        for _ in range(runs):
            started = time.monotonic()
            self.last = self.start(agent_id)
            self.wait(self.last)
            times.append(time.monotonic() - started)
        return median(times)

    async def history(self) -> tuple[int, int]:
        """The last run's events and bytes, over all of its continuations."""
        running = self.home.running()
        assert running
        client = await Client.connect(running.settings["temporal_address"])
        newest = [each async for each in client.list_workflows() if each.id.endswith(self.last)]
        events, size, run_id = 0, 0, None
        while run_id != "":
            history = await client.get_workflow_handle(newest[0].id, run_id=run_id).fetch_history()
            events += len(history.events)
            size += sum(event.ByteSize() for event in history.events)
            first = history.events[0].workflow_execution_started_event_attributes
            run_id = first.continued_execution_run_id
        return events, size


def block_costs(agents: Agents, url: str, runs: int) -> list[Record]:
    branches = [{"criteria": {"expression": "{{ 1 < 2 }}"}}]
    kinds = {
        "wait": {"wait_sec": 0},
        "conditional": {"branch_conditions": branches},
        "http_request": {"url": f"{url}/small"},
        "code": {"code": "x = 1"},
    }
    rows = []
    for kind, fields in kinds.items():
        one, many = (agents.seconds(_chain(kind, fields, count), runs) for count in (1, 1 + _CHAIN))
        rows.append({"block": kind, "added_ms": (many - one) / _CHAIN * 1000})
    return rows


def _chain(kind: str, fields: dict[str, Any], count: int) -> list[dict[str, Any]]:
    links = [*(f"b{n}" for n in range(1, count)), None]
    return [
        {"block_type": kind, "label": f"b{n}", "next_block_label": link, **fields}
        for n, link in enumerate(links)
    ]


def loop_costs(agents: Agents, runs: int) -> list[Record]:
    rows: list[Record] = []
    for count in (100, 1000):
        branches = [{"criteria": {"expression": "{{ current_value >= 0 }}"}}]
        loop = {
            "block_type": "for_loop",
            "label": "each",
            "loop_variable_reference": f"{{{{ range({count}) | list }}}}",
            "loop_blocks": _chain("conditional", {"branch_conditions": branches}, 1),
        }
        seconds = agents.seconds([loop], runs)
        events, size = asyncio.run(agents.history())
        rows.append({"iterations": count, "seconds": seconds, "events": events, "bytes": size})
    ratios = {key: rows[1][key] / rows[0][key] for key in ("seconds", "events", "bytes")}
    return [*rows, {"iterations": "ratio", **ratios}]


def other_costs(agents: Agents, url: str, runs: int) -> list[Record]:
    large = [
        {"block_type": "http_request", "label": "get", "url": f"{url}/large"},
        {"block_type": "code", "label": "use", "code": "assert len(get.body['blob']) == 2e7"},
    ]
    rows = [{"case": "20 MB from one block to the next", "seconds": agents.seconds(large, runs)}]
    held = {
        "wait": {"wait_sec": 600},
        "code": {"code": "while True: pass"},
        "text_prompt": {"prompt": "The model never answers."},
    }
    for kind, fields in held.items():
        agent_id, times = agents.save(_chain(kind, fields, 1)), []
        for _ in range(runs):
            run_id = agents.start(agent_id)
            time.sleep(1)
            started = time.monotonic()
            agents.http.post(f"/v1/runs/{run_id}/cancel")
            agents.wait(run_id, "canceled")
            times.append(time.monotonic() - started)
        rows.append({"case": f"cancel in {kind}", "seconds": median(times)})
    return rows


def _answer(_method: str, path: str, _body: bytes) -> Response:
    if path.endswith("completions"):
        time.sleep(60)
    return Response(_BLOB if path == "/large" else "{}", content_type="application/json")


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    url = serve(_answer)
    with running(args, f"{url}/v1") as driver:
        meter.idle_pss_mb()  # waits until it has finished warming up
        agents = Agents(driver)
        results = {
            "blocks": block_costs(agents, url, args.runs),
            "loops": loop_costs(agents, args.runs),
            "other": other_costs(agents, url, args.runs),
        }
    print(*map(report.table, results.values()), sep="\n\n")
    report.emit(results, args.json)


if __name__ == "__main__":
    main()
