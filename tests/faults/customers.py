"""Organizations that keep submitting runs, and a person who answers their questions truthfully."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, cycle

import httpx

from tests.support import agents
from tests.support.agents import block, parameter

_LOOPS = ("loop", "parallel", "http")
_OPEN_RUNS = 2  # for each organization


@dataclass
class Job:
    kind: str
    items: list
    run_id: str | None = None  # once it is accepted
    run: dict | None = None  # once it is final
    questions: dict = field(default_factory=dict)  # when each was first seen


class Customer:
    def __init__(self, stack, desk, hook, name, kinds, **quotas):
        key = stack.operator("POST", "/operator/organizations", {"name": name})["api_key"]
        stack.set_quotas(name, **quotas)
        self.api, self.name, self.jobs = stack.client(key), name, []
        self._desk, self._kinds, self._numbers = desk, cycle(kinds), count()
        self._agents = {
            kind: agents.save(
                self.api,
                _blocks(desk, kind),
                [parameter("items", "json") if kind in _LOOPS else parameter("item")],
                webhook_callback_url=hook,
            )
            for kind in kinds
        }

    @property
    def open_jobs(self):
        return [job for job in self.jobs if not job.run]

    def listed(self):
        found = set()
        for page in range(1, len(self.jobs) + 1):
            if not (
                runs := _json(self.api.get("/v1/runs", params={"page": page, "page_size": 100}))
            ):
                break
            found |= {run["run_id"] for run in runs}
        return found

    def take_turn(self, wants_more, ponders_s):
        if wants_more and len(self.open_jobs) < _OPEN_RUNS:
            kind = next(self._kinds)
            size = 2 if kind in _LOOPS else 1
            self.jobs.append(Job(kind, [f"{self.name}-{next(self._numbers)}" for _ in range(size)]))
        for job in self.open_jobs:
            with suppress(httpx.TransportError, _AwayError):
                self._follow(job, ponders_s) if job.run_id else self._submit(job)

    def _submit(self, job):
        """With the same key until it is answered, as the SDK does."""
        inputs = {"items": job.items} if job.kind in _LOOPS else {"item": job.items[0]}
        body = {"agent_id": self._agents[job.kind], "parameters": inputs}
        body["disable_cache"] = job.kind == "live"
        headers = {"idempotency-key": job.items[0]}
        job.run_id = _json(self.api.post("/v1/run/agents", json=body, headers=headers))["run_id"]

    def _follow(self, job, ponders_s):
        """Checking the site takes a person longer than a request can be held up."""
        run = _json(self.api.get(f"/v1/runs/{job.run_id}"))
        job.run = run if run["finished_at"] else None
        for pause in run["pauses"]:
            assert pause["kind"] == "unknown_action", pause
            asked_at = job.questions.setdefault(pause["pause_id"], time.monotonic())
            if time.monotonic() > asked_at + ponders_s:
                word = truth_about(self._desk, pause, job.items[0])
                path = f"/v1/runs/{job.run_id}/pauses/{pause['pause_id']}"
                self.api.post(path, json={"answer": word})


def truth_about(desk, pause, only_item=None):
    named = re.search('the item "(.*?)"', pause["question"])
    received = desk.notes if "/note" in pause["question"] else desk.orders
    return "yes" if (named[1] if named else only_item) in received else "no"


class _AwayError(Exception):
    pass


def _json(response):
    if response.is_server_error:
        raise _AwayError
    assert response.is_success, response.text
    return response.json()


def _blocks(desk, kind):
    if kind in ("live", "replayed"):
        return [desk.enter(), desk.order("{{ item }}")]
    note = desk.note("note", "{{ current_value }}")
    body = {"http": [note], "loop": [desk.order(), note], "parallel": [desk.order()]}[kind]
    each = block("for_loop", "each", loop_variable_reference="items", loop_blocks=body)
    each["max_parallel"] = 2 if kind == "parallel" else 1
    return [each] if kind == "http" else [desk.enter(), each]


class Customers:
    def __init__(self, stack, desk, receiver, prefix, ponders_s):
        receiver["POST /hook"] = "ok"
        self._desk, self._receiver, self._ponders_s = desk, receiver, ponders_s
        common = stack, desk, f"{receiver.url}/hook"
        self.all = [
            Customer(*common, f"{prefix}-a", ["live", "replayed", "http", "parallel"]),
            Customer(*common, f"{prefix}-b", ["loop", "http", "replayed"], concurrent_runs=1),
            Customer(*common, f"{prefix}-c", ["http", "replayed"], browsers=1),
        ]
        self._wants_more, self._error = True, None

    @property
    def jobs(self):
        return [job for customer in self.all for job in customer.jobs]

    @contextmanager
    def at_work(self, settles_s):
        """Afterwards they submit nothing new, and wait for their runs and webhooks."""
        stop = threading.Event()
        thread = threading.Thread(target=self._work, args=[stop], daemon=True)
        thread.start()
        try:
            yield
            self._wants_more = False
            thread.join(settles_s)
        finally:
            stop.set()
            thread.join()
        if self._error:
            raise self._error

    def _work(self, stop):
        try:
            while not stop.wait(0.3) and (self._wants_more or self.unannounced()):
                for customer in self.all:
                    customer.take_turn(self._wants_more, self._ponders_s)
        except Exception as error:
            self._error = error

    def unannounced(self):
        hooks = (json.loads(request.body) for request in self._receiver.received("/hook"))
        told = {(hook["run_id"], hook["status"]) for hook in hooks}
        return [job for job in self.jobs if (job.run_id, job.run and job.run["status"]) not in told]

    def unrecorded(self):
        """Submits that a completed run claims, and that the site doesn't have."""
        orders, notes, missing = {*self._desk.orders}, {*self._desk.notes}, set()
        for job in self.jobs:
            if job.run and job.run["status"] == "completed":
                missing |= {*job.items} - orders if job.kind != "http" else set()
                missing |= {*job.items} - notes if job.kind in ("http", "loop") else set()
        return missing

    def doubled(self):
        counts = Counter(self._desk.orders), Counter(self._desk.notes)
        return [item for each in counts for item, times in each.items() if times > 1]

    def report(self):
        ended = [job.run for job in self.jobs if job.run]
        return {
            "runs": dict(Counter(job.kind for job in self.jobs)),
            "ended": dict(Counter(run["status"] for run in ended)),
            "modes": dict(Counter(run["mode"] for run in ended)),
            "submits": len(self._desk.orders) + len(self._desk.notes),
            "questions": sum(len(job.questions) for job in self.jobs),
            "runs that asked": sum(bool(job.questions) for job in self.jobs),
            "failures": {
                run["run_id"]: run["failure_reason"] for run in ended if run["failure_reason"]
            },
        }
