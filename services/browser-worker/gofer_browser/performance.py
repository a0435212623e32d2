"""One action, from aiming at its element to knowing what it brought about."""

import hashlib
from contextlib import suppress
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from gofer_browser import runtime
from gofer_browser.actions import PERFORMERS
from gofer_browser.actions.hand import ActionError
from gofer_browser.aiming import aim
from gofer_common.contracts.actions import PageCall
from gofer_common.contracts.browser import Act, Outcome
from gofer_common.errors import InvalidError, RefusedError, UnreachableError

if TYPE_CHECKING:
    from gofer_browser.session import Session

_DOWNLOAD_STARTS_S = 20
_LEAVES_S = 8
_APPEARED_CHARS = 1500


class Performance:
    def __init__(self, session: "Session", act: Act) -> None:
        self._session = session
        self._act = act
        self._tabs = session.tabs
        self._hand = session.hand()
        self._outcome = Outcome(url=session.tabs.current.url)
        self._sent = session.tabs.traffic.sent
        self._navigations = session.tabs.navigations
        self._saved = len(session.files.saved)

    async def run(self) -> Outcome:
        tabs, outcome = self._tabs, self._outcome
        tabs.begin_action()
        self._session.files.command_id = self._act.command_id
        try:
            await self._prepare()
            await self._perform()
        except (ActionError, InvalidError, RefusedError, UnreachableError) as error:
            outcome.error, outcome.category = str(error), error.category
        except runtime.FrameGoneError:
            outcome.error, outcome.category = "the page changed during this action", "stale"
        except PlaywrightError as error:
            outcome.error, outcome.category = runtime.first_line(error), "action"
        if outcome.error and self._hand.performed:
            await tabs.settle()
        tabs.check_alive()
        tabs.confirm = tabs.follows_popups = False
        self._note_effects()
        if self._is_lost():
            outcome.error, outcome.category = "the connection broke before any answer", "unknown"
        elif (outcome.sent and not self._act.repeatable) or self._act.signs_in:
            await self._note_answer()
        return outcome

    def _is_lost(self) -> bool:
        """Beside a write that was answered, the broken one may be no submit."""
        act, traffic = self._act, self._tabs.traffic
        submits = self._outcome.sent and act.action.may_commit and not act.repeatable
        return submits and traffic.lost_write and not traffic.answers

    async def _prepare(self) -> None:
        session, act, hand, outcome = self._session, self._act, self._hand, self._outcome
        action = act.action
        await aim(hand, act, outcome, session.documents, f"{session.block.goal} {act.named}")
        outcome.url = self._tabs.current.url
        if isinstance(action, PageCall):  # code decides for itself what it repeats
            outcome.fingerprint = action.fingerprint
        elif action.may_commit:
            what = hand.aimed.get("submission") or outcome.url
            keys = getattr(action, "keys", "enter").lower().replace("enter", "")
            # On a button, a click by coordinates is the same as one by ref.
            if action.do == "drag" or (action.by_sight and hand.aimed.get("drawn", True)):
                keys = action.model_dump_json(exclude={"ref"})
            outcome.fingerprint = hashlib.sha256(f"{keys} {what}".encode()).hexdigest()[:32]
            if outcome.fingerprint in (*act.forbidden, *(() if act.again else session.sends.late)):
                raise ActionError("not done: exactly this was already sent in this run", "repeat")
            await hand.ask("revertedField")
        if action.may_commit or (session.witness.first is None and action.do != "goto"):
            await session.witness.before(act.command_id)
        if action.may_commit:
            session.sends.next_click()
        if action.may_commit and not act.repeatable:
            await session.sends.arm(act.command_id, session.secrets.scrub_message(outcome))

    async def _perform(self) -> None:
        act, tabs, hand, files = self._act, self._tabs, self._hand, self._session.files

        def effects() -> tuple[int, int, int]:
            return files.started, tabs.navigations, tabs.traffic.sent

        before = started, navigations, _ = effects()
        if not await PERFORMERS[act.action.do](hand, act.action):
            await tabs.settle(hand.frame)
        is_link = hand.aimed.get("element", "").startswith("link ")
        await tabs.leave_advert(busy=bool(tabs.traffic.answers) and not is_link)
        with suppress(runtime.FrameGoneError):
            # With no effect so far, a timer that the action started may yet be its submit.
            while (
                act.action.may_commit
                and before == effects()
                and await runtime.call(hand.frame, "slowTimerPending")
            ):
                await tabs.settle(hand.frame)
        if tabs.declined is not None:
            raise ActionError(
                f'a dialog asked "{tabs.declined}" and was declined; if the task wants that, '
                "click again with confirm",
                "declined",
            )
        if tabs.failed_navigation:
            raise tabs.failed_navigation
        if act.effect.navigates and tabs.navigations == navigations:
            # The next step must not act on the old page.
            if not await tabs.traffic.until(lambda: tabs.navigations > navigations, _LEAVES_S):
                raise ActionError("the page stayed, where it used to change")
            await tabs.settle()
        wanted = started + max(act.effect.downloads, act.action.do == "download")
        limit_s = self._session.block.download_timeout_s or _DOWNLOAD_STARTS_S
        if not await tabs.traffic.until(lambda: files.started >= wanted, limit_s):
            raise ActionError("no download started")
        if problems := await files.finish():
            raise ActionError("; ".join(problems), "download")

    def _note_effects(self) -> None:
        session, act, tabs, outcome = self._session, self._act, self._tabs, self._outcome
        traffic = tabs.traffic
        outcome.performed, outcome.value = self._hand.performed, self._hand.value
        outcome.sent = outcome.performed and traffic.sent > self._sent and not act.action.only_looks
        if outcome.sent:
            outcome.rejected = traffic.rejection()
            failed = [status for status in traffic.answers.values() if status >= 400]
            if failed and not outcome.rejected:
                tabs.notes.append(f"One of its requests was answered with HTTP {failed[0]}.")
        elif outcome.performed and act.action.may_commit and not act.repeatable:
            session.sends.stayed_silent(act.command_id, outcome.fingerprint)
        outcome.navigated = tabs.navigations > self._navigations
        outcome.downloads = [file.name for file in session.files.saved[self._saved :]]
        outcome.notes, tabs.notes = tabs.notes[:10], []
        dialogs = [note for note in outcome.notes if note.startswith("A dialog")]
        session.witness.after(act.command_id, outcome.sent or act.signs_in, dialogs)

    async def _note_answer(self) -> None:
        """What the site said and, for a later try if this browser is lost, the state."""
        session, tabs, outcome = self._session, self._tabs, self._outcome
        command_id, block = self._act.command_id, session.block
        now = await session.witness.snapshot()
        lines, outcome.errors = session.witness.news(command_id, now)
        if outcome.navigated and (status := tabs.statuses.get(tabs.current, 0)) >= 400:
            outcome.errors.append(f"the page that followed has the status HTTP {status}")
        outcome.appeared = "\n".join(lines)[:_APPEARED_CHARS]
        outcome.asks_password = now.asks_password
        if outcome.sent and not self._act.repeatable:
            outcome.checkpoint = f"{block.org_id}/{block.run_id}/checkpoints/{command_id}"
            await session.checkpoints.save_soon(outcome.checkpoint, now, lines)
