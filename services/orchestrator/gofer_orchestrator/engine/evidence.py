"""Checking, in code, the evidence that a run has succeeded."""

import re
from dataclasses import dataclass, field

from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, Evidence
from gofer_common.contracts.browser import Outcome
from gofer_common.page_text import quotes
from gofer_common.tables import JournalEntry
from gofer_orchestrator.commits import CONFIRMED
from gofer_orchestrator.engine import sign_in
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.journal import outcome_of

_MARKUP = re.compile(r"\[[a-z]?\d+\] \w+ ?|^\(shown briefly:")
_TALK = ("done", "plan", "verdict", "sub_goal")
_ENTRY_KINDS = ("fill", "select", "check", "upload")


@dataclass
class Findings:
    url: str
    url_is_fresh: bool
    files: list[str]
    evidence: list[Evidence] = field(default_factory=list)
    lines: dict[str, list[str]] = field(default_factory=dict)  # by quote: those that it stands in
    missing: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # shown or answered since the last commit
    committed: bool = False  # by a submit; a field that saves itself may show nothing new
    signed_in: bool = False  # that submit was only a sign-in
    unfinished: bool = False  # a form is waiting, or was filled and not sent

    @property
    def fresh(self) -> bool:
        return any(each.fresh for each in self.evidence)


async def gather(bench: Workbench, claims: list[str], replayed: bool = False) -> Findings:
    """Look for each claim: the name of a downloaded file, the page's address, or a quote."""
    is_login = bench.job.kind == "login"
    last = None if is_login else next(reversed(bench.journal.commits), None)
    # The page that followed an earlier try's commit may be gone; the journal has what it showed.
    recalled = outcome_of(last) if last and last.epoch != bench.ctx.row.epoch else Outcome()
    texts = [_MARKUP.sub("", claim) for claim in claims]
    seen = await bench.browser.call(
        browser.VERIFY,
        quotes=texts,
        since=last and last.id,
        patient=replayed,
        whole_lines=replayed and not is_login,
        any_one=is_login,
    )
    findings = Findings(
        seen.url,
        seen.url_is_fresh,
        list(seen.files),
        committed=last is not None and last.kind not in _ENTRY_KINDS,
        signed_in=bool(last and sign_in.pending(bench.journal.entries[: last.position - 1])),
    )
    for claim, text, sighting in zip(claims, texts, seen.sightings, strict=True):
        named = [name for name in seen.files if name in claim]
        if named:
            name = max(named, key=len)
            findings.evidence.append(Evidence(kind="file", value=name, fresh=seen.files[name]))
        elif claim.removeprefix("url: ") == seen.url:
            findings.evidence.append(Evidence(kind="url", value=seen.url, fresh=seen.url_is_fresh))
        elif shown := quotes.occurrences(text, recalled.appeared):
            by_person = recalled.appeared == CONFIRMED
            value = CONFIRMED if by_person else shown[0]
            findings.evidence.append(
                Evidence(kind="person" if by_person else "text", value=value, fresh=True)
            )
        elif sighting.text and not _claims_a_download(bench, claim):
            findings.lines[sighting.text] = sighting.lines
            findings.evidence.append(
                Evidence(kind="text", value=sighting.text, fresh=sighting.fresh)
            )
        else:  # a file's name on the page doesn't show that it was downloaded
            findings.missing.append(claim)
    if last:
        findings.errors = seen.errors or recalled.errors or _status_errors(outcome_of(last))
        if status := outcome_of(last).rejected:
            findings.errors.append(f"the site answered HTTP {status} to {last.summary}")
    if is_login and seen.asks_password:
        findings.errors.append("the page still asks for a password")
    later = [e for e in bench.journal.entries if not last or e.position > last.position]
    acted = [entry.kind for entry in later if entry.state == "done" and entry.kind not in _TALK]
    waiting = seen.open_form and not recalled.appeared
    findings.unfinished = waiting or bool(acted and acted[-1] in _ENTRY_KINDS)
    return findings


def _claims_a_download(bench: Workbench, claim: str) -> bool:
    uploads = (entry.summary for entry in bench.journal.entries if entry.kind == "upload")
    is_file_name = re.fullmatch(r"\S+\.(pdf|csv|xlsx?|zip|docx)", claim, re.I)
    return bool(is_file_name) and not any(f'"{claim}"' in summary for summary in uploads)


def objection(findings: Findings, changed: bool) -> str | None:
    """Why the evidence can't be accepted, whatever a model says."""
    if findings.missing:
        typed = " (a field's value is no evidence)" if findings.unfinished else ""
        return f'"{findings.missing[0]}" is neither on the page nor a downloaded file{typed}'
    if changed and findings.errors:
        return f"there is an error: {findings.errors[0]}"
    if changed and findings.committed and not findings.fresh:
        return "all of the evidence was there before the last submit; quote what it brought about"
    return None


def of_downloads(entries: list[JournalEntry]) -> BlockResult | None:
    """Success, if these actions saved a file."""
    names = [name for entry in entries for name in outcome_of(entry).downloads]
    proof = [Evidence(kind="file", value=name, fresh=True) for name in names]
    return BlockResult(status="completed", evidence=proof) if proof else None


def of_actions(entries: list[JournalEntry]) -> BlockResult:
    """For a job that is these actions, each of which has had its effect read back."""
    if errors := [error for entry in entries for error in outcome_of(entry).errors]:
        reason = f"After {entries[-1].summary}, the page shows an error: {errors[0]}"
        return BlockResult(status="failed", failure_reason=reason, failure_category="unverified")
    proof = [Evidence(kind="action", value=entry.summary, fresh=True) for entry in entries]
    return BlockResult(status="completed", evidence=proof)


def _status_errors(outcome: Outcome) -> list[str]:
    """An error page stays a failure even where its text doesn't look like one."""
    return [error for error in outcome.errors if "HTTP" in error and not outcome.rejected]
