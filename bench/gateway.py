"""What Gofer's llm-gateway adds to a model call: the bus, the database and LiteLLM together."""

from __future__ import annotations

import asyncio
import json
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from sqlmodel import select

from gofer_cli.stack.home import Home
from gofer_common.contracts.llm import COMPLETE, Part, Prompt
from gofer_common.platform import connect
from gofer_common.settings import Settings
from gofer_common.tables import Run

from . import isolation, meter, options, report, workloads
from .drivers.base import Context
from .drivers.gofer import Driver
from .model import Model, Reply, Request
from .report import Record
from .site import Site

CALLS = 200
PARTS = [
    Part(role="system", text="Reply in JSON. " * 150, stable=True),
    Part(role="user", text='[1] textbox "Name"\n' * 200),
]


async def median_ms(call: Callable[[], Awaitable[object]]) -> float:
    samples = []
    for _ in range(CALLS):
        started = time.perf_counter()
        await call()
        samples.append(time.perf_counter() - started)
    return median(samples) * 1000


async def measure(settings: Settings, model_url: str) -> Record:
    model = HTTPConnection(urlsplit(model_url).netloc)
    body = json.dumps({"messages": [{"role": part.role, "content": part.text} for part in PARTS]})

    async def direct() -> None:
        model.request("POST", "/v1/chat/completions", body.encode())
        model.getresponse().read()

    async with connect(settings, "bench") as platform:
        [run] = await platform.db.all(select(Run))
        prompt = Prompt(org_id=run.org_id, run_id=run.id, purpose="bench", parts=PARTS)
        through_ms = await median_ms(lambda: platform.bus.call(COMPLETE, prompt))
    direct_ms = await median_ms(direct)
    return {"direct_ms": direct_ms, "gateway_ms": through_ms, "added_ms": through_ms - direct_ms}


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    waiting = threading.Event()

    def dialect(request: Request, _: workloads.Solution) -> Reply:
        # The gateway serves only open runs, so a real run is left waiting for its first step.
        if request.texts[0] != PARTS[0].text:
            waiting.set()
            threading.Event().wait()
        return Reply("plan", {})

    workload = workloads.build("form", args.seed, args.seed)
    site, model = Site(workload), Model(dialect, workload.solution)
    with tempfile.TemporaryDirectory() as scratch:
        gofer = Driver(Context(Path(scratch), Path(args.chromium), model.url, args.timeout))
        try:
            gofer.start()
            gofer.api.run_task(workload.goal, url=site.url)
            if not waiting.wait(args.timeout):
                raise SystemExit("The run never called the model.")
            meter.wait_until_quiet()
            settings = Settings(**Home(gofer.home).running().settings)
            rows = [asyncio.run(measure(settings, model.url)) for _ in range(args.runs)]
        finally:
            meter.end_descendants()
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
