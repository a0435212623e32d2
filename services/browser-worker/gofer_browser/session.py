"""One browser session: its commands, each run once and in order."""

import asyncio
import hashlib
from contextlib import suppress

from cachetools import LRUCache
from playwright.async_api import Download
from playwright.async_api import Error as PlaywrightError

from gofer_browser import observer, runtime
from gofer_browser.actions import PERFORMERS
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.aiming import aim
from gofer_browser.camera import Camera
from gofer_browser.checkpoints import Checkpoints
from gofer_browser.chromium import Window
from gofer_browser.files import Files
from gofer_browser.frames import SeenFrame, visible_frames
from gofer_browser.rules import pick_row
from gofer_browser.secrets import Secrets
from gofer_browser.sends import Sends
from gofer_browser.tabs import Tabs
from gofer_browser.witness import Witness
from gofer_common.bus import Message
from gofer_common.certainty import UndecidedError
from gofer_common.contracts import browser
from gofer_common.contracts.actions import PageCall
from gofer_common.errors import InvalidError, RefusedError, SupersededError, UnreachableError
from gofer_common.platform import Platform

_DOWNLOAD_STARTS_S = 20
_LEAVES_S = 8
_APPEARED_CHARS = 1500
_RECALLED = 20  # commands run one at a time, so only the last few are ever asked about


class Session:
    def __init__(self, platform: Platform, request: browser.OpenSession, window: Window) -> None:
        self.request = request
        self.window = window
        self.block = browser.Begin(**request.model_dump(), epoch=0)
        self.secrets = Secrets(platform.bus, self.block)
        self.files = Files(platform, self.block)
        self.camera = Camera(platform, request.org_id, request.run_id)
        self.tabs = Tabs(window, self._on_download, self.camera.watch)
        self.witness = Witness(self.tabs, self.files)
        self.checkpoints = Checkpoints(platform, self.secrets, window.context, self.tabs)
        self.turn = asyncio.Lock()
        self._platform = platform
        self._sends = Sends(platform.db)
        self.tabs.traffic.on_write = self._sends.on_write
        self._epoch = 0
        self._outcomes: LRUCache[str, browser.Outcome] = LRUCache(_RECALLED)
        self._documents: dict[str, tuple[SeenFrame, str]] = {}

    def admit(self, epoch: int) -> None:
        if epoch < self._epoch:
            raise SupersededError("A newer attempt has taken over this browser session.")
        self._epoch = epoch

    async def begin(self, block: browser.Begin) -> browser.Begun:
        self.block = self.secrets.block = self.files.block = block
        self.camera.run_id = block.run_id
        self.witness.restart()
        return browser.Begun(url=self.tabs.current.url)

    async def checkpoint(self, request: browser.Checkpoint) -> Message:
        await self.checkpoints.save(request.key, await self.witness.snapshot())
        await self.checkpoints.flush()
        return Message()

    async def restore(self, request: browser.Checkpoint) -> browser.Restored:
        return await self.checkpoints.restore(request.key, request.with_page, self.witness)

    async def observe(self, request: browser.Observe) -> browser.Observation:
        await self.tabs.settle()
        problems = await self.files.finish()
        sight = await observer.look(self.tabs, self.block.goal, request)
        self._documents = sight.documents
        pictured = request.screenshot or sight.needs_picture
        names = ", ".join(f'"{file.name}"' for file in self.files.saved[-50:])
        extra = [*([f"downloaded so far: {names}"] if names else []), *problems]
        return browser.Observation(
            url=self.tabs.current.url,
            text="\n".join([sight.text, *(f"({line})" for line in extra)]),
            elements=sight.elements,
            folded=sight.folded,
            screenshot_id=await self.camera.picture_for_model() if pictured else None,
        )

    async def recall(self, request: browser.Recall) -> browser.Recalled:
        return browser.Recalled(outcome=self._outcomes.get(request.command_id))

    async def act(self, act: browser.Act) -> browser.Outcome:
        if act.command_id in self._outcomes:
            return self._outcomes[act.command_id]
        tabs, files, traffic = self.tabs, self.files, self.tabs.traffic
        if tabs.current.is_closed():
            await tabs.settle()
        # Until it is known, whoever recalls this command must presume the worst.
        self._outcomes[act.command_id] = browser.Outcome(
            error="it was interrupted", category="unknown", performed=True, sent=True
        )
        outcome = browser.Outcome(url=tabs.current.url)
        hand = Hand(self._platform, tabs, files, self.secrets, tabs.current.main_frame)
        sent, navigations, saved = traffic.sent, tabs.navigations, len(files.saved)
        traffic.answers.clear()
        tabs.declined, tabs.failed_navigation, tabs.follows_popups = None, None, True
        files.command_id = act.command_id
        try:
            await self._perform(hand, act, outcome)
        except (ActionError, InvalidError, RefusedError, UnreachableError) as error:
            outcome.error, outcome.category = str(error), error.category
        except runtime.FrameGoneError:
            outcome.error, outcome.category = "the page changed during this action", "stale"
        except PlaywrightError as error:
            outcome.error, outcome.category = runtime.first_line(error), "action"
        if outcome.error and hand.performed:
            await tabs.settle()
        tabs.check_alive()
        tabs.confirm = tabs.follows_popups = False

        outcome.performed, outcome.value = hand.performed, hand.value
        outcome.sent = hand.performed and traffic.sent > sent and not act.action.only_looks
        if outcome.sent:
            outcome.rejected = traffic.rejection()
            if not outcome.rejected and (
                failed := [s for s in traffic.answers.values() if s >= 400]
            ):
                tabs.notes.append(f"One of its requests was answered with HTTP {failed[0]}.")
        elif hand.performed and act.action.may_commit and not act.repeatable:
            self._sends.stayed_silent(act.command_id, outcome.fingerprint)
        outcome.navigated = tabs.navigations > navigations
        outcome.downloads = [file.name for file in files.saved[saved:]]
        outcome.notes, tabs.notes = tabs.notes[:10], []
        dialogs = [note for note in outcome.notes if note.startswith("A dialog")]
        self.witness.after(act.command_id, outcome.sent, dialogs)
        if outcome.sent and not act.repeatable:
            await self._record_effect(act.command_id, outcome)
        self.camera.after_action(act.command_id)
        self._outcomes[act.command_id] = outcome
        return outcome

    async def _record_effect(self, command_id: str, outcome: browser.Outcome) -> None:
        """What a later try needs, if this browser is lost: the proof, and the state."""
        now = await self.witness.snapshot()
        lines, outcome.errors = self.witness.news(command_id, now)
        if outcome.navigated and (status := self.tabs.statuses.get(self.tabs.current, 0)) >= 400:
            outcome.errors.append(f"the page that followed has the status HTTP {status}")
        outcome.appeared = "\n".join(lines)[:_APPEARED_CHARS]
        outcome.checkpoint = f"{self.block.org_id}/{self.block.run_id}/checkpoints/{command_id}"
        await self.checkpoints.save(outcome.checkpoint, now, passing=lines)

    async def _perform(self, hand: Hand, act: browser.Act, outcome: browser.Outcome) -> None:
        action, tabs, files = act.action, self.tabs, self.files
        await aim(hand, act, outcome, self._documents, self.block.goal)
        outcome.url = tabs.current.url
        if isinstance(action, PageCall):  # code decides for itself what it repeats
            outcome.fingerprint = action.fingerprint
        elif action.may_commit:
            what = hand.aimed.get("submission") or outcome.url
            keys = getattr(action, "keys", "enter").lower().replace("enter", "")
            outcome.fingerprint = hashlib.sha256(f"{keys} {what}".encode()).hexdigest()[:32]
            if outcome.fingerprint in (*act.forbidden, *(() if act.again else self._sends.late)):
                raise ActionError("not done: exactly this was already sent in this run", "repeat")
            await hand.ask("revertedField")
        if action.may_commit or (self.witness.first is None and action.do != "goto"):
            await self.witness.before(act.command_id)

        if action.may_commit and not act.repeatable:
            await self._sends.arm(act.command_id, self.secrets.scrub_message(outcome))

        started, navigations, sent = files.started, tabs.navigations, tabs.traffic.sent
        await PERFORMERS[action.do](hand, action)
        await tabs.settle(hand.frame)
        with suppress(runtime.FrameGoneError):
            # With no effect so far, a timer that the action started may yet be its submit.
            while (
                action.may_commit
                and (started, navigations, sent)
                == (files.started, tabs.navigations, tabs.traffic.sent)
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
        wanted = started + max(act.effect.downloads, action.do == "download")
        if not await tabs.traffic.until(
            lambda: files.started >= wanted, self.block.download_timeout_s or _DOWNLOAD_STARTS_S
        ):
            raise ActionError("no download started")
        if problems := await files.finish():
            raise ActionError("; ".join(problems), "download")

    async def verify(self, request: browser.Verify) -> browser.Verified:
        verified = await self.witness.verify(request)
        self.camera.expect_the_end()
        return verified

    async def read(self, request: browser.Read) -> browser.Readings:
        readings = browser.Readings(beside={label: [] for label in request.labels})
        rows = []
        for seen in await visible_frames(self.tabs.current):
            with suppress(runtime.FrameGoneError, UndecidedError):
                found = await runtime.call(seen.frame, "valuesBeside", request.labels)
                for label, values in zip(request.labels, found, strict=True):
                    readings.beside[label] += [v for v in values if v not in readings.beside[label]]
                if request.rule:
                    rows.append(await pick_row(seen.frame, request.rule, []))
        readings.row = rows[0] if len(rows) == 1 else {}
        return readings

    def _on_download(self, download: Download) -> None:
        self.files.on_download(download)
        for awaited in ("download", "popup"):  # a tab opened for a file never shows a page
            self.tabs.traffic.done(awaited)
