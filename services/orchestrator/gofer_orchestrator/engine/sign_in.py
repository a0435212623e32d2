"""What became of the passwords that a block has typed, read from its journal.

A password that a site has turned down is never sent again in the run: accounts get locked.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlmodel import col, select, update

from gofer_common.contracts.browser import Observation, Outcome
from gofer_common.errors import GoferError
from gofer_common.tables import JournalEntry, Run
from gofer_orchestrator.journal import outcome_of

if TYPE_CHECKING:
    from gofer_orchestrator.context import Context

SIGN_IN = re.compile(r"\b(sign|log)[ -]?(in|on)\b|anmelden|connexion|iniciar sesi|inloggen", re.I)
SIGN_OUT = re.compile(r"(sign|log)[ -]?(out|off)", re.I)
PASSWORD = re.compile(r"\{\{\s*(\w+)\.password\s*\}\}")
NEW_CREDENTIAL = "credential"  # the kind of entry after which another password is tried
_BAD = r"(incorrect|invalid|wrong|failed|not match|didn.t match|locked|correct)"
_LOGIN = r"(password|credentials|log.?in|sign.?in|account)"
_REFUSAL = re.compile(rf"^.*({_BAD}.{{0,40}}{_LOGIN}|{_LOGIN}.{{0,40}}{_BAD}).*$", re.I | re.M)
_FURTHER_PROOF = re.compile(r"captcha|robot|\b(code|token|2fa|two.factor|one.time)\b", re.I)
_MAX_FIELDS = 4


class LoginRejectedError(GoferError):
    category = "login_rejected"


@dataclass(frozen=True)
class Attempt:
    login: str  # the credential's name in its placeholders
    refusal: str | None  # what the site said
    asked_again: bool  # it showed the password field again, for no reason that it gave


def pending(entries: list[JournalEntry]) -> str | None:
    """The credential whose password is typed into a sign-in form, and not yet sent."""
    typed: list[str] = []
    fields = 0
    for entry in reversed(entries):
        if _leaves(entry) or entry.kind == NEW_CREDENTIAL:
            break
        if entry.kind == "fill" and entry.state == "done":
            fields += 1
            typed += PASSWORD.findall(entry.summary)
    # More fields, or a password twice, make a form for a new account or a new password.
    return typed[0] if len(typed) == 1 and fields <= _MAX_FIELDS else None


def turned_down(entries: list[JournalEntry]) -> Attempt | None:
    last = next(_attempts(entries), None)
    return last if last and (last.refusal or last.asked_again) else None


def stop_if_refused(entries: list[JournalEntry]) -> None:
    """Right after a sign-in. The model is needed only where the site doesn't say so."""
    attempt = turned_down(entries) if entries and pending(entries[:-1]) else None
    if attempt and attempt.refusal and outcome_of(entries[-1]).asks_password:
        raise LoginRejectedError(reason(attempt))


async def check(ctx: "Context", login: str) -> None:
    """Before a password is typed."""
    entries = ctx.journal.entries
    if (attempt := turned_down(entries)) and attempt.login == login:
        raise LoginRejectedError(reason(attempt))
    if sum(each.login == login for each in _attempts(entries)) > 1:
        raise LoginRejectedError(reason(Attempt(login, None, True)))
    if ctx.variables.logins.get(login) in await rejected(ctx):
        raise LoginRejectedError(
            f"The password of {login} was turned down earlier in this run, so it is not sent again."
        )


async def rejected(ctx: "Context") -> list[str]:
    query = select(col(Run.rejected_logins)).where(Run.id == ctx.run.id)
    return list((await ctx.platform.db.execute(query)).scalar_one())


async def reject(ctx: "Context", login: str) -> None:
    async with ctx.platform.db.transaction() as session:
        query = select(col(Run.rejected_logins)).where(Run.id == ctx.run.id).with_for_update()
        listed = [*(await session.exec(query)).one(), ctx.variables.logins.get(login, "")]
        mine = update(Run).where(col(Run.id) == ctx.run.id)
        await session.exec(mine.values(rejected_logins=list(dict.fromkeys(listed))))


def reason(attempt: Attempt) -> str:
    said = f'said "{attempt.refusal}"' if attempt.refusal else "asked for the password again"
    return (
        f"The sign-in with {attempt.login} was turned down: the site {said}. The password is not "
        "sent again in this run, so that the account isn't locked. Check the credential."
    )


def is_asked_for(page: Observation) -> bool:
    """Whether this is a sign-in page."""
    roles = [element.partition(" ")[0] for element in page.elements.values()]
    few = roles.count("password") == 1 and roles.count("textbox") < _MAX_FIELDS
    return few and bool(SIGN_IN.search(page.text))


def _leaves(entry: JournalEntry) -> bool:
    outcome = entry.outcome or {}
    return bool(outcome.get("navigated") or (outcome.get("sent") and entry.kind != "fill"))


def _attempts(entries: list[JournalEntry]) -> Iterator[Attempt]:
    """Newest first, back to the last sign that one of them worked."""
    for index in reversed(range(len(entries))):
        entry = entries[index]
        login = pending(entries[:index]) if _leaves(entry) and entry.kind != "goto" else None
        if login:
            yield _judge(login, outcome_of(entry))
        elif (
            entry.committed
            or (entry.outcome or {}).get("downloads")
            or (entry.kind in (NEW_CREDENTIAL, "done") and entry.state == "done")
        ):
            return


def _judge(login: str, outcome: Outcome) -> Attempt:
    said = found[0][:200] if (found := _REFUSAL.search(outcome.appeared)) else None
    # A page behind the sign-in may speak of failed logins too.
    if said and (outcome.asks_password or outcome.errors or len(outcome.appeared) < 300):
        return Attempt(login, said, False)
    if _FURTHER_PROOF.search(outcome.appeared):
        return Attempt(login, None, False)
    status = f"HTTP {outcome.rejected}" if outcome.rejected in (401, 403) else None
    shown = outcome.errors[0] if outcome.errors and outcome.asks_password else status
    return Attempt(login, shown, outcome.asks_password)
