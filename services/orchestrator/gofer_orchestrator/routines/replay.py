"""Replays a routine with no model, checking each page, target and effect on the way."""

from gofer_common import data_schema, places
from gofer_common.certainty import UndecidedError
from gofer_common.contracts.actions import Goto
from gofer_common.contracts.agent import BlockResult, Evidence
from gofer_common.contracts.browser import Outcome
from gofer_common.contracts.routine import Finish, Routine, Step
from gofer_orchestrator.engine import evidence
from gofer_orchestrator.engine.executor import execute, history_line
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.routines import extractor
from gofer_orchestrator.routines.recorder import Recorder, effect_of, extensions


class MismatchError(Exception):
    """The replay can't go on. The message says where it stopped, and why."""


async def replay(
    bench: Workbench, routine: Routine, recorder: Recorder, history: list[str]
) -> BlockResult:
    """What is done goes into `recorder` and `history`, for the model to take over from."""
    start = len(bench.journal.entries)
    for number, step in enumerate(routine.steps, 1):
        target = step.target
        action = step.action
        if isinstance(action, Goto) and action.url.startswith("/"):
            action = Goto(url=places.origin(bench.job.home or "") + action.url)
        entry = await execute(
            bench.journal,
            bench.browser,
            action,
            f'{target.role} "{target.name}"' if target else "",
            reasoning=_reason(step),
            replayed=True,
            repeatable=step.repeatable,
            again=True,  # the learned run sent it this often
            target=target,
            page=step.page,
            start_url=bench.job.home,
            effect=step.effect,
        )
        outcome = outcome_of(entry)
        history.append(history_line(entry))
        if problem := _problem(step, outcome):
            if outcome.performed:
                recorder.steps.append(
                    step.model_copy(update={"effect": effect_of(outcome, action, step.repeatable)})
                )
            raise MismatchError(f"step {number}, {entry.summary}, didn't match: {problem}")
        recorder.steps.append(step)
    if routine.finish is None:
        raise MismatchError(routine.live_because or "the routine ends here")
    if routine.finish.acted:
        acted = bench.journal.entries[start:]
        return evidence.of_downloads(acted) or evidence.of_actions(acted)
    result = await _finish(bench, routine.finish)
    summary = "done: " + "; ".join(each.value for each in result.evidence)[:300]
    await bench.journal.conclude(
        await bench.journal.intend("done", summary, replayed=True), Outcome()
    )
    return result


def _reason(step: Step) -> str:
    rule = step.target and step.target.row and step.target.row.rule
    return (
        f'The row with the {"highest" if rule.max else "lowest"} "{rule.column}".' if rule else ""
    )


def _problem(step: Step, outcome: Outcome) -> str | None:
    if outcome.rejected:
        return f"the site answered HTTP {outcome.rejected}"
    if not outcome.error and step.effect.commits and not outcome.sent:
        return "nothing was sent to the site"
    return outcome.error


async def _finish(bench: Workbench, finish: Finish) -> BlockResult:
    record = None
    if finish.extractor:
        try:
            record = await extractor.extract(bench.browser, finish.extractor)
        except UndecidedError as error:
            raise MismatchError(f"the data couldn't be read: {error}") from None
    output = record.data if record else None
    if faults := data_schema.violations(bench.job.data_schema, output):
        raise MismatchError(f"the data breaks the schema: {faults[0]}")

    quotes = finish.quotes
    for name, text in record.shown.items() if record else ():
        quotes = [quote.replace(f"{{{name}}}", text) for quote in quotes]
    findings = await evidence.gather(bench, quotes, replayed=True)
    here = places.pattern(findings.url, bench.job.home)
    if here != finish.page:
        raise MismatchError(f"it ended on {here}, not on {finish.page}")
    if extensions(findings.files) != sorted(finish.files):
        raise MismatchError(f"it downloaded {findings.files or 'nothing'}, not {finish.files}")
    if finish.url:
        findings.evidence.append(
            Evidence(kind="url", value=findings.url, fresh=findings.url_is_fresh)
        )
    if finish.fresh and not findings.missing and not findings.fresh:
        raise MismatchError("its evidence was on the page already")
    findings.evidence += [Evidence(kind="file", value=name, fresh=True) for name in findings.files]
    if record and finish.extractor:
        findings.evidence += [
            Evidence(kind="text", value=f"{reading.label}: {record.shown[name]}", fresh=False)
            for name, reading in finish.extractor.fields.items()
        ]
    if findings.missing or findings.errors:
        raise MismatchError(f"success wasn't confirmed: {evidence.objection(findings, True)}")
    return BlockResult(status="completed", output=output, evidence=findings.evidence)
