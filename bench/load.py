"""1,000 runs submitted at once, 20 browsers at a time: throughput, memory and the api's latency."""

from __future__ import annotations

import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import parse_qsl

from gofer import Gofer
from tests.support.split import SplitStack
from tests.support.stack import Stack

from . import isolation, meter, options, pages, report
from .dialects.gofer import reply
from .drivers.gofer import agent_for
from .loopback import Response, serve
from .model import MODEL_NAME, Model
from .report import Record
from .workloads import Field, Page, Workload

_SESSIONS = 20
_CALLERS = 8
_PROBE_S = 0.1
_SAMPLE_S = 3
_PAGE = Page("Place an order", "Send", (Field("Reference", "text", "first"),))
_ORDER = Workload(
    "order",
    "Order with the reference {{ reference }}.",
    {"reference": "first"},
    (_PAGE,),
    "Your order was received",
    layout=0,
)


class Shop:
    def __init__(self) -> None:
        self.orders: Counter[str] = Counter()
        self.url = serve(self._answer)

    def _answer(self, method: str, _path: str, body: bytes) -> Response:
        if method != "POST":
            return Response(pages.render(_PAGE, "/"))
        self.orders[dict(parse_qsl(body.decode()))["reference"]] += 1
        return Response(pages.message(_ORDER.done_text))


class Tenant:
    """Its agent has run once, so each further run is a replay."""

    def __init__(self, client: Gofer, shop: Shop) -> None:
        self.client = client
        self.agent_id = client.agents.create(agent_for(shop.url, _ORDER)).agent_id
        self.first = client.wait(self.order("first")).run_id

    def order(self, reference: str) -> str:
        return self.client.run_agent(self.agent_id, {"reference": reference}).run_id


def probe(tenant: Tenant, times: list[float], over: threading.Event) -> None:
    """Another tenant reads a run and a list by turns, on a fixed beat."""
    while not over.wait(_PROBE_S):
        started = time.monotonic()
        tenant.client.request("GET", "/runs" if len(times) % 2 else f"/runs/{tenant.first}")
        times.append((time.monotonic() - started) * 1000)


def percentiles(times: list[float]) -> Record:
    return {"median": median(times), "p99": quantiles(times, n=100)[-1], "count": len(times)}


def flood(busy: Tenant, other: Tenant, shop: Shop, count: int) -> Record:
    def submit(number: int) -> float:
        started = time.monotonic()
        busy.order(f"R{number}")
        return (time.monotonic() - started) * 1000

    reads: list[float] = []
    samples, over, started = [], threading.Event(), time.monotonic()
    threading.Thread(target=probe, args=(other, reads, over), daemon=True).start()
    with meter.Meter(every_s=_SAMPLE_S) as used, ThreadPoolExecutor(_CALLERS) as pool:
        submits = list(pool.map(submit, range(count)))
        submitted_s = time.monotonic() - started
        other.client.wait(other.order("other"))
        other_s = time.monotonic() - started - submitted_s
        while (held := busy.client.quotas().used)["concurrent_runs"] or held["queued_runs"]:
            size = {"pss_mb": meter.pss_mb(), "processes": len(meter.descendants())}
            samples.append({"browsers": held["browsers"], **size})
            time.sleep(_SAMPLE_S)
        seconds = time.monotonic() - started
    over.set()
    quarters = [samples[n * len(samples) // 4 : (n + 1) * len(samples) // 4] for n in range(4)]
    return {
        "statuses": Counter(
            run.status for run in busy.client.iterate_runs() if run.run_id != busy.first
        ),
        "orders_received_once": sum(shop.orders[f"R{n}"] == 1 for n in range(count)),
        "submitted_s": submitted_s,
        "seconds": seconds,
        "runs_per_s": count / seconds,
        "other_tenants_run_s": other_s,
        "submit_ms": percentiles(submits),
        "read_ms": percentiles(reads),
        "by_quarter": [{key: median(s[key] for s in q) for key in q[0]} for q in quarters if q],
        "cpu_s_per_run": used.cpu_s / count,
        "busy_cores": used.cpu_s / seconds,
        "cpu_s_by_program": used.cpu_s_by_program,
        "stored_kb_per_run": held["storage_mb"] * 1024 / count,
    }


def at_rest() -> Record:
    meter.wait_until_quiet(quiet_s=3)  # the services give memory back up to 4 s after their work
    return {
        "pss_mb": meter.idle_pss_mb(),
        "pss_mb_by_program": meter.pss_mb_by_program(),
        "processes": len(meter.descendants()),
    }


def kept_session_mb(client: Gofer, url: str) -> float:
    before = meter.idle_pss_mb()
    for _ in range(_SESSIONS):
        client.request("POST", "/browser_sessions", {"url": url})
    return (meter.idle_pss_mb() - before) / _SESSIONS


@contextmanager
def tenants(model_url: str, split: bool) -> Iterator[tuple[Gofer, Gofer]]:
    env = {"GOFER_MAX_SESSIONS": str(_SESSIONS)}
    with (
        tempfile.TemporaryDirectory() as scratch,
        (SplitStack if split else Stack)(Path(scratch, "home"), env) as stack,
    ):
        stack.configure(GOFER_MODEL=MODEL_NAME, GOFER_MODEL_BASE_URL=model_url)
        yield Gofer(stack.base_url, stack.new_org()), Gofer(stack.base_url, stack.new_org())


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--split", action="store_true", help="a process for each service")
    args = parser.parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    shop, model = Shop(), Model(reply, _ORDER.solution)
    with tenants(model.url, args.split) as clients:
        busy, other = (Tenant(client, shop) for client in clients)
        before = at_rest()
        result = flood(busy, other, shop, args.count)
        under_load = result["by_quarter"][1]
        result |= {
            "before": before,
            "after": at_rest(),
            "run_browser_mb": (under_load["pss_mb"] - before["pss_mb"]) / under_load["browsers"],
            "kept_session_mb": kept_session_mb(busy.client, shop.url),
        }
    print(report.table([{"what": name, "value": value} for name, value in result.items()]))
    report.emit(result, args.json)


if __name__ == "__main__":
    main()
