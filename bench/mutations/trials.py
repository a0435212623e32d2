"""Learns each job once, replays it under mutations, and judges by what the site received."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from xml.etree.ElementTree import Element, tostring

from gofer import Gofer

from ..loopback import Response, serve
from . import changes, forms, readings, rows
from .changes import COSMETIC, HAZARDS, Change, Pages
from .markup import MARKS, Fields, Job, Values

Maker = Callable[[Values], Job]
JOBS: dict[str, Maker] = {job.__name__: job for job in (*forms.JOBS, *rows.JOBS, *readings.JOBS)}


@dataclass(frozen=True)
class Trial:
    page: str
    number: int
    change: str
    cosmetic: bool
    verdict: str  # replayed, stopped, wrong action, wrong value, false success or model call
    detail: str

    @property
    def wrong(self) -> bool:
        return self.verdict not in ("replayed", "stopped")


class Site:
    def __init__(self) -> None:
        self.url = serve(self._answer)

    def show(self, pages: Pages) -> None:
        self._screens = {path: _html(tree) for path, tree in pages.trees.items()}
        self._delay_s = pages.delay_s
        self.received: list[Fields] = []

    def _answer(self, _method: str, address: str, body: bytes) -> Response:
        url = urlsplit(address)
        fields = dict(parse_qsl(body.decode() or url.query))
        if fields and (body or address not in self._screens):
            self.received.append(fields)
        late = re.fullmatch(r"/wait/(\d+)", url.path)
        time.sleep(int(late[1]) / 1000 if late else self._delay_s)
        screen = self._screens.get(address) or self._screens.get(url.path, "<p>All done</p>")
        return Response(f'<!doctype html><link rel="icon" href="data:,"><h1>Portal</h1>{screen}')


def _html(tree: Element) -> str:
    tree = deepcopy(tree)
    for el in tree.iter():
        el.attrib = {name: value for name, value in el.items() if name not in MARKS}
    return tostring(tree, "unicode", method="html")


def lesson(name: str) -> Job:
    return JOBS[name](Values(name))


def brain(task: str, page: str) -> dict[str, Any]:
    """The scripted model. It knows each lesson, and counts its notes to find its turn."""
    job = next(job for job in map(lesson, JOBS) if f"Task: {_goal(job)}\n" in f"{task}\n")
    history, _, page = page.partition("<page>")
    turn = history.count("Your note")
    action = dict(job.moves[turn]) if job.moves[turn:] else {"do": "done", **job.ending}
    if "name" in action:
        after, name = re.escape(action.pop("after")), re.escape(action.pop("name"))
        found = re.search(rf'{after}.*?\[(\w+)\] \w+ "{name}"', page, re.S)
        action |= {"ref": found[1]} if found else {"do": "stop", "reason": f"No {name} in {page}"}
    return {"note": f"Turn {turn}", "actions": [{"from": "task", **action}]}


def _goal(job: Job) -> str:
    return re.sub(r"\{\{ (\w+) \}\}", lambda found: job.inputs[found[1]], job.goal)


def mutated(name: str, seed: int) -> Iterator[tuple[Change, Job, Pages]]:
    """Without end. Each has new values, and half also have new classes and wrappers."""
    order = Random(f"{name} {seed}").sample([*COSMETIC, *HAZARDS], len(COSMETIC) + len(HAZARDS))
    for number, change in enumerate(cycle(order)):
        job = JOBS[name](values := Values(f"{name} {seed} {number}"))
        pages = Pages(job.screens, values)
        before = list(map(_html, pages.trees.values()))
        change(pages)
        if pages.delay_s or before != list(map(_html, pages.trees.values())):
            for also in (changes.renamed, changes.wrapped) if values.random() < 0.5 else ():
                also(pages)
            yield change, job, pages


def judge(job: Job, pages: Pages, received: list[Fields], status: str, output: Any) -> str:
    if received != job.sends[: len(received)]:
        return "wrong action"
    if status != "completed":
        return "stopped"
    if received != job.sends:
        return "false success"
    listed = [json.loads(el.attrib["gives"]) for el in pages.all("*[@gives]")]
    return "replayed" if output == (listed if job.data is list else job.data) else "wrong value"


def _try_page(api: Gofer, name: str, count: int, seed: int) -> list[Trial]:
    site, taught = Site(), lesson(name)
    kind = {"parameter_type": "workflow", "workflow_parameter_type": "string"}
    block = {"block_type": "task", "label": "job", "url": site.url, "navigation_goal": taught.goal}
    definition = {"parameters": [{"key": key, **kind} for key in taught.inputs], "blocks": [block]}
    agent = {"title": name, "ai_fallback": False, "workflow_definition": definition}
    agent_id = api.agents.create(agent).agent_id

    def attempt(job: Job, pages: Pages) -> tuple[str, str, int]:
        site.show(pages)
        run = api.wait(api.run_agent(agent_id, job.inputs).run_id).model_dump()
        output = ((run["output"] or {}).get("job_output") or {}).get("extracted_information")
        verdict = judge(job, pages, site.received, run["status"], output)
        detail = run["failure_reason"] or ""
        if verdict not in ("replayed", "stopped"):
            detail = f"for {job.inputs}, it sent {site.received} and returned {output}. {detail}"
        return verdict, detail, run["usage"]["model_calls"]

    verdict, detail, _ = attempt(taught, Pages(taught.screens, Random()))
    if verdict != "replayed":
        raise RuntimeError(f"{name} wasn't learned: {verdict}. {detail}")
    trials = []
    for number, (change, job, pages) in enumerate(islice(mutated(name, seed), count)):
        verdict, detail, calls = attempt(job, pages)
        verdict = "model call" if calls and verdict in ("replayed", "stopped") else verdict
        trials.append(Trial(name, number, change.__name__, change in COSMETIC, verdict, detail))
    return trials


def run(api: Gofer, names: list[str], count: int, seed: int, at_once: int) -> Iterator[Trial]:
    """`count` mutations, shared evenly among the pages."""
    shares = [len(range(n, count, len(names))) for n in range(len(names))]
    with ThreadPoolExecutor(at_once) as pool:
        for trials in pool.map(lambda name, n: _try_page(api, name, n, seed), names, shares):
            yield from trials
