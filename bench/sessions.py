"""How soon a run on an open session acts, and how far the live view is behind."""

from __future__ import annotations

import io
import json
import queue
import time
from statistics import median, quantiles

from PIL import Image
from websockets.sync.client import ClientConnection, connect

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running
from .loopback import Response, serve
from .report import Record

_SAMPLES = 20
_PAGE = """<!doctype html><body style="background:#fff"><script>let dark = false;
onkeydown = () => (document.body.style.background = (dark = !dark) ? "#000" : "#fff")</script>"""


def row(what: str, seconds: list[float]) -> Record:
    worst = quantiles(seconds, n=20, method="inclusive")[-1]
    return {"what": what, "median_ms": median(seconds) * 1000, "p95_ms": worst * 1000}


def until_acting(agents: Agents, session_id: str, url: str, hits: queue.Queue[float]) -> float:
    """From the API call until the site receives the request of the run's first action."""
    agent_id = agents.save([{"block_type": "goto_url", "label": "open", "url": f"{url}/first"}])
    meter.wait_until_quiet()
    started = time.monotonic()
    body = {"agent_id": agent_id, "browser_session_id": session_id}
    run = agents.http.post("/v1/run/agents", json=body).raise_for_status().json()
    agents.wait(run["run_id"])
    return hits.get_nowait() - started


def until_seen(live: ClientConnection, dark: bool) -> float:
    """From sending a key until a frame arrives that shows what it did."""
    started = time.monotonic()
    live.send(json.dumps({"type": "key", "key": "a"}))
    while True:
        message, arrived = live.recv(10), time.monotonic()
        if isinstance(message, bytes):
            shade = Image.open(io.BytesIO(message)).convert("L").getpixel((600, 400))
            if (shade < 128) == dark:
                return arrived - started


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    hits: queue.Queue[float] = queue.Queue()

    def answer(_method: str, path: str, _body: bytes) -> Response:
        if path == "/first":
            hits.put(time.monotonic())
        return Response(_PAGE)

    url, count = serve(answer), _SAMPLES * args.runs
    with running(args, "") as driver:
        agents, started = Agents(driver), time.monotonic()
        session = agents.http.post("/v1/browser_sessions", json={"url": url}).raise_for_status()
        rows: list[Record] = [
            {"what": "first session opens", "median_ms": (time.monotonic() - started) * 1000}
        ]
        session_id, link = (session.json()[key] for key in ("browser_session_id", "app_url"))
        _, *starts = (until_acting(agents, session_id, url, hits) for _ in range(1 + count // 4))
        rows.append(row("run starts acting", starts))
        with connect(link.replace("http", "ws", 1), proxy=None) as live:
            live.send(json.dumps({"type": "take_over"}))
            _, *lags = (until_seen(live, dark=n % 2 == 0) for n in range(1 + count))
        rows.append(row("key to frame", lags))
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
