"""How a routine proves its success: learned from the model's evidence, and gathered afresh."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from gofer_common import data_schema, places
from gofer_common.contracts.agent import BlockResult, Evidence
from gofer_common.contracts.routine import Finish, Uses
from gofer_common.page_text import quotes
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.page_text.writing import SLOT
from gofer_orchestrator.engine import evidence, sign_in
from gofer_orchestrator.engine.evidence import Findings
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.engine.reply import Done
from gofer_orchestrator.routines import binding, extractor

_MAX_LINE = 500
_MAX_SIGNS = 10


def extensions(names: list[str]) -> list[str]:
    return sorted(PurePosixPath(name).suffix.lower() for name in names)


async def learn(
    bench: Workbench,
    done: Done,
    findings: Findings,
    place: Callable[[str], str],
    old: Finish | None,
) -> Finish:
    """Raises UndecidedError."""
    job = bench.job
    if job.kind == "login":
        return _of_login(findings, place(findings.url), old)
    if not done.derivable or done.code:
        raise UndecidedError("it takes a judgement of the page")
    if job.kind == "action":
        raise UndecidedError("there was nothing to do")
    if done.changed and not findings.fresh:
        raise UndecidedError("the page doesn't confirm the change")
    learned, shown = None, {}
    followed: Uses = {}
    if done.data is not None:
        learned, followed, record = await extractor.learn(bench, done)
        shown = record.shown
    telling = [each for each in findings.evidence if each.fresh or not findings.fresh]
    # Whole lines, since the words around a quote may reverse it: "Not approved".
    quoted = [line for each in telling for line in findings.lines.get(each.value, [])]
    uses = dict(followed)
    lines = [line for line in dict.fromkeys(quoted) if len(line) <= _MAX_LINE]
    texts = [_generalized(line, job, shown, uses, done.changed) for line in lines]
    if not done.changed and (learned or findings.files):
        texts, uses = [], followed  # they were today's data, which is read afresh
    url = any(each.kind == "url" for each in telling)
    texts = [text for text in texts if re.search(r"[^\W\d]", re.sub(r"\{.*?\}", "", text))]
    if not (texts or url or findings.files or (learned and not done.changed)):
        raise UndecidedError("its evidence would differ on another day")
    return Finish(
        page=place(findings.url),
        quotes=texts,
        uses=uses,
        url=url,
        files=extensions(findings.files),
        fresh=findings.fresh and bool(texts or url),
        extractor=learned,
    )


def _of_login(findings: Findings, page: str, old: Finish | None) -> Finish:
    """Any one quote will do. Best is one that every account sees, and no guest."""
    quoted = [each.value for each in findings.evidence if each.kind == "text"]
    signs = [found[0] for text in quoted if (found := sign_in.SIGN_OUT.search(text))] or quoted
    if not signs:
        raise UndecidedError("no words of the page show that it is signed in")
    pages = [old.page, *old.other_pages] if old else []
    return Finish(
        page=page,
        other_pages=[each for each in pages if each != page][:_MAX_SIGNS],
        quotes=list(dict.fromkeys([*signs, *(old.quotes if old else [])]))[:_MAX_SIGNS],
        fresh=False,
    )


def _generalized(quote: str, job: Job, shown: dict[str, str], uses: Uses, changed: bool) -> str:
    """With a gap for each input, each field of the output and each number of the day."""
    quote = re.sub(r"[{}]", " ", quote)
    quote = binding.with_slots(quote, job.inputs, uses)
    if not changed:
        return quote

    def with_gaps(text: str) -> str:
        for name, value in sorted(shown.items(), key=lambda field: -len(field[1])):
            if len(value) > 2 and not quotes.occurrences(value, job.skeleton):
                text = text.replace(value, f"{{{name}}}")
        return quotes.generalized(text, job.skeleton)

    parts = SLOT.split(quote)
    return "".join(f"${{{part}}}" if n % 2 else with_gaps(part) for n, part in enumerate(parts))


async def confirm(bench: Workbench, finish: Finish) -> BlockResult:
    """Raises UndecidedError, saying what is amiss."""
    job, record = bench.job, None
    if finish.extractor:
        try:
            record = await extractor.extract(bench, finish.extractor, finish.uses)
        except UndecidedError as error:
            raise UndecidedError(f"the data couldn't be read: {error}") from None
    output = record.data if record else None
    if faults := data_schema.violations(job.data_schema, output):
        raise UndecidedError(f"the data breaks the schema: {faults[0]}")
    wanted = [binding.fill(quote, finish.uses, job.inputs, job.today) for quote in finish.quotes]
    for name, text in record.shown.items() if record else ():
        wanted = [quote.replace(f"{{{name}}}", text) for quote in wanted]
    findings = await evidence.gather(bench, wanted, replayed=True)
    if job.kind == "login" and findings.evidence:
        findings.missing = []
    if not any(
        places.matches(p, findings.url, job.home) for p in (finish.page, *finish.other_pages)
    ):
        here = places.pattern(findings.url, job.home)
        raise UndecidedError(f"it ended on {here}, not on {finish.page}")
    if job.kind != "login" and extensions(findings.files) != sorted(finish.files):
        raise UndecidedError(f"it downloaded {findings.files or 'nothing'}, not {finish.files}")
    if finish.url:
        findings.evidence.append(
            Evidence(kind="url", value=findings.url, fresh=findings.url_is_fresh)
        )
    if finish.fresh and not findings.missing and not findings.fresh:
        raise UndecidedError("its evidence was on the page already")
    findings.evidence += [Evidence(kind="file", value=name, fresh=True) for name in findings.files]
    if record:
        quoted = {each.value for each in findings.evidence}
        read = [text for text in record.evidence if text not in quoted]
        findings.evidence += [Evidence(kind="text", value=text, fresh=False) for text in read]
    if findings.missing or findings.errors:
        raise UndecidedError(f"success wasn't confirmed: {evidence.objection(findings, True)}")
    return BlockResult(status="completed", output=output, evidence=findings.evidence)
