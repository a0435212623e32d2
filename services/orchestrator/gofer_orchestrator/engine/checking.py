"""Whether the model's "done" is accepted."""

import json
from dataclasses import dataclass, field

from gofer_common.contracts.agent import Evidence
from gofer_common.contracts.browser import Observation
from gofer_orchestrator.engine import demands, evidence, judge, sign_in, tracing
from gofer_orchestrator.engine.collected import Collected
from gofer_orchestrator.engine.engines import Actor
from gofer_orchestrator.engine.evidence import Findings
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Done

_CLAIM_CHARS = 20_000
_BUILT_CHARS = 2_000  # code wrote the rest in the same way


@dataclass
class Checked:
    findings: Findings
    objection: str | None
    untraced: list[str] = field(default_factory=list)


async def check(
    bench: Workbench,
    engine: Actor,
    history: list[str],
    seen: list[str],
    lists: Collected,
    page: Observation,
    done: Done,
    step: int,
) -> Checked:
    """The validator can add an objection, but never lift one that code has."""
    job = bench.job
    findings = await evidence.gather(bench, done.evidence)
    gathered = [claim for claim in findings.missing if lists.has(claim)]
    findings.missing = [claim for claim in findings.missing if claim not in gathered]
    findings.evidence += [
        Evidence(kind="text", value=text, fresh=False) for text in (*gathered, *done.built.counts)
    ]
    checked = Checked(findings, evidence.objection(findings, done.changed or job.kind == "login"))
    if engine.sub_goal:
        question, claim = judge.PART, f"The part: {engine.sub_goal}"
    else:
        if job.kind == "download" and not findings.files:
            checked.objection = "no file has been downloaded"
        checked.objection = checked.objection or demands.shortfall(job.goal, findings, done.data)
        checked.untraced = tracing.untraced(done.built.written, [*seen, *findings.files])
        doubts = engine.doubts or checked.untraced or done.built.selective
        if not doubts and _is_strong(bench, findings, done):
            return checked
        question, claim = judge.TASK, _counted(checked, done)
    if not checked.objection:
        room = _BUILT_CHARS if done.built.readings else _CLAIM_CHARS
        said = done.model_dump_json(include={"evidence", "data"})[:room]
        claim = f"The agent's claim: {said}\n{claim}"
        pages = lists.pages_seen() if done.built.readings else seen
        verdict = await judge.validate(bench, question, history, pages, page, claim, step)
        checked.objection = None if verdict.met else f"a second check says: {verdict.reason}"
    return checked


def _counted(checked: Checked, done: Done) -> str:
    facts = {
        "Files downloaded": checked.findings.files,
        "Items in the data": len(done.data) if isinstance(done.data, list) else None,
        "Lists that code built, of which only the start is shown": done.built.counts,
        "Filtered by": [
            f"{c.column.name} {c.test} {c.value}"
            for each in done.built.readings
            for c in each.where
        ],
        "Not found word for word on any page": checked.untraced[:20],
    }
    return "\n".join(f"{name}: {json.dumps(fact)}" for name, fact in facts.items() if fact)


def _is_strong(bench: Workbench, findings: Findings, done: Done) -> bool:
    job, entries = bench.job, bench.journal.entries
    if job.complete_if or job.stop_if:  # code can't tell whether such a criterion is met
        return False
    if job.kind == "extraction":
        return True
    if job.kind == "login":
        sent = any(sign_in.PASSWORD.search(entry.summary) for entry in entries)
        return sent and findings.fresh and any(map(sign_in.SIGN_OUT.search, done.evidence))
    only_read = not findings.committed and done.data is not None
    telling = (findings.fresh or only_read) and not findings.errors
    return telling and demands.is_answered(job.goal, findings, done.data)
