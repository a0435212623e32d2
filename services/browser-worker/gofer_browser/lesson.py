"""Records what a person does in a live view, as the steps of a routine."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import PurePosixPath
from typing import Any

from gofer_browser import person, runtime
from gofer_browser.frames import frame_origin, visible_frames
from gofer_browser.seat import Seat
from gofer_common import placeholders, places
from gofer_common.contracts import actions
from gofer_common.contracts.routine import (
    MAX_STEPS,
    Effect,
    Finish,
    LiveStep,
    Routine,
    RoutineTask,
    Step,
    Target,
)
from gofer_common.contracts.teaching import Shown, TypedLogin
from gofer_common.errors import ConflictError, InvalidError
from gofer_common.page_text import quotes

_CODE = re.compile(r"one.time|\b(t?otp|2fa|mfa)|(verification|authenticat\w+|security) code", re.I)
_CARD = re.compile(r"\bcc-(number|csc)|card.?(number|no)|\bcv[vc]", re.I)
_MAX_USERNAME = 1000


class Lesson:
    def __init__(self, seat: Seat, goal: str, credential_key: str) -> None:
        self._seat, self._tabs, self._goal = seat, seat.tabs, goal
        self._credential_key = credential_key
        self._home = seat.tabs.current.url
        if not places.origin(self._home):
            raise ConflictError("Open the start page first: the session shows no site.")
        self._home = seat.request.url if seat.request.url and not seat.was_used else self._home
        self._steps: list[Step | LiveStep] = []
        self._logins: list[TypedLogin] = []
        self._downloads = len(seat.downloads)
        self._pressed: Step | None = None  # the mouse is down on it

    @asynccontextmanager
    async def watching(self, event: person.Input) -> AsyncIterator[None]:
        """Around one input of the person's."""
        if len(self._steps) >= MAX_STEPS:
            raise InvalidError(f"A routine has at most {MAX_STEPS} steps. Save this one.")
        tabs = self._tabs
        step = await self._before(event)
        sent, navigations, downloads = (
            tabs.traffic.sent,
            tabs.navigations,
            len(self._seat.downloads),
        )
        yield
        if step:
            await tabs.settle()
            if tabs.navigations == navigations:
                await tabs.traffic.idle(1)  # a download follows the navigation that it cuts off
            signs_in = self._signs_in(step)
            step.repeatable = signs_in
            step.effect = Effect(
                navigates=tabs.navigations > navigations,
                downloads=len(self._seat.downloads) - downloads,
                commits=tabs.traffic.sent > sent and not (signs_in or step.action.only_looks),
            )
        elif isinstance(event, person.Key | person.Paste | person.Choose):
            await self._note_entry()
        elif isinstance(event, person.Files):
            last = self._steps[-1] if self._steps else None
            if isinstance(last, Step) and last.action.do == "click":
                self._steps.pop()  # it opened the chooser
            self._steps.append(LiveStep(live="upload needs the model: a file is never recorded"))

    async def shown(self, evidence: str | None) -> Shown:
        if not self._steps:
            raise ConflictError("Nothing has been done in the live view yet.")
        for number, login in enumerate(self._logins):
            self._seat.masks.hide(
                login.password, placeholders.written(self._key(number), "password")
            )
        finish = await self._finish(evidence)
        routine = Routine(
            task=RoutineTask(goal=self._goal, url=self._home, logins=len(self._logins)),
            steps=self._steps,
            finish=finish,
            live_because=None if finish else "finishing needs the model: no evidence was given",
        )
        scrubbed = Routine.model_validate(self._seat.masks.scrub_json(routine.model_dump()))
        return Shown(routine=scrubbed, logins=self._logins)

    def _key(self, number: int) -> str:
        return f"{self._credential_key}{number + 1 if number else ''}"

    async def _before(self, event: person.Input) -> Step | None:
        """The step whose effect this input brings about."""
        match event:
            case person.Mouse(action="down" | "click", button="left"):
                await self._tabs.current.mouse.move(event.x, event.y)
                self._pressed = await self._note_click(event.clicks)
                return self._pressed if event.action == "click" else None
            case person.Mouse(action="up"):
                pressed, self._pressed = self._pressed, None
                return pressed
            case person.Key(key="Enter" | "Escape") if event.action != "up":
                found = await self._look("focus")
                if not (found and found["role"] == "textbox" and "\n" in found["value"]):
                    return self._add(actions.Press(keys=event.key), found)
            case person.Navigate():
                url = event.url.strip()
                home = places.origin(self._home)
                return self._add(
                    actions.Goto(
                        url=url.removeprefix(home) or "/" if places.origin(url) == home else url
                    )
                )
            case person.History(type="back"):
                return self._add(actions.Back())
            case person.Tab():
                return self._add(actions.Tab(number=event.number))
            case person.Answer(accept=True):
                last = self._steps[-1] if self._steps else None
                if isinstance(last, Step) and isinstance(last.action, actions.Click):
                    last.action.confirm = event.text or True
        return None

    async def _note_click(self, clicks: int) -> Step | None:
        found = await self._look("pointer")
        if not found or found["takesText"]:
            return None
        if found["checked"] is not None:
            return self._add(
                actions.Check(on=found["role"] == "radio" or not found["checked"]), found
            )
        if clicks > 1 and self._steps:
            self._steps.pop()  # its first click
        return self._add(actions.Click(double=clicks > 1), found)

    async def _note_entry(self) -> None:
        """After each key: the field's one step holds all that it has now."""
        if not (found := await self._look("entered")):
            return
        value = found["value"]
        earlier = self._steps[-1] if self._steps else None
        again = (
            isinstance(earlier, Step)
            and earlier.action.do in ("fill", "select")
            and earlier.target == _target(found)
        )
        if again:
            self._steps.pop()
        if found["checked"] is not None:
            self._add(actions.Check(on=found["checked"]), found)
        elif found["role"] == "select":
            self._add(actions.Select(option=value[0] if len(value) == 1 else value), found)
        elif _CARD.search(found["purpose"]):
            self._add(
                actions.Fill(text=""), found | {"target": None, "why": "a card is never recorded"}
            )
        elif _CODE.search(found["purpose"]):
            code = placeholders.written(
                self._key(len(self._logins) - 1) if self._logins else placeholders.VERIFICATION,
                "totp",
            )
            if (
                not (isinstance(earlier, Step) and getattr(earlier.action, "text", "") == code)
                or again
            ):
                self._add(actions.Fill(text=code), found)  # once, however many boxes there are
        elif found["concealed"]:
            self._add(actions.Fill(text=self._note_password(value, found["origin"], again)), found)
        else:
            self._add(actions.Fill(text=value), found)

    def _note_password(self, password: str, origin: str, again: bool) -> str:
        if not (again and self._logins):
            login = TypedLogin(password=password, origin=origin)
            self._logins.append(login)
            # The username is what was typed last, on this page or the one before.
            for step in reversed(self._steps[-3:]):
                if (
                    isinstance(step, Step)
                    and isinstance(step.action, actions.Fill)
                    and "{{" not in step.action.text
                ):
                    login.username = step.action.text[:_MAX_USERNAME]
                    step.action.text = placeholders.written(
                        self._key(len(self._logins) - 1), "username"
                    )
                    break
        self._logins[-1].password = password
        return placeholders.written(self._key(len(self._logins) - 1), "password")

    def _signs_in(self, step: Step) -> bool:
        earlier = [
            each for each in self._steps[-4:-1] if isinstance(each, Step) and each.page == step.page
        ]
        texts = " ".join(getattr(each.action, "text", "") for each in earlier)
        return step.action.may_commit and bool(re.search(r"\.(username|totp)\}\}", texts))

    def _add(self, action: actions.AnyAction, found: dict[str, Any] | None = None) -> Step | None:
        if found and not found.get("target"):
            live = LiveStep(live=f'{action.do} "{found["name"]}" needs the model: {found["why"]}')
            self._steps += [live] * (self._steps[-1:] != [live])
            return None
        target = _target(found) if found else None
        if target and found and action.may_commit:
            target.form = found["form"]
        step = Step(
            page=places.pattern(self._tabs.current.url, self._home), action=action, target=target
        )
        self._steps.append(step)
        return step

    async def _look(self, which: str) -> dict[str, Any] | None:
        for seen in reversed(await visible_frames(self._tabs.current)):
            with suppress(runtime.FrameGoneError):
                if found := await runtime.call(seen.frame, "lessonOn", which, self._goal):
                    return {**found, "frames": list(seen.path), "origin": frame_origin(seen.frame)}
        return None

    async def _finish(self, evidence: str | None) -> Finish | None:
        page = self._tabs.current
        files = sorted(
            PurePosixPath(n).suffix.lower() for n in self._seat.downloads[self._downloads :]
        )
        lines: list[str] = []
        if evidence:
            text = (await runtime.call(page.main_frame, "snapshot", False))["text"]
            if not (found := quotes.occurrences(evidence, text)):
                raise InvalidError(f'The page doesn\'t show "{evidence}".')
            lines = [
                quotes.generalized(line, self._goal) for line in quotes.lines_around(found[0], text)
            ]
        if not (lines or files) or any(isinstance(step, LiveStep) for step in self._steps):
            return None
        return Finish(
            page=places.pattern(page.url, self._home), quotes=lines, files=files, fresh=bool(lines)
        )


def _target(found: dict[str, Any]) -> Target | None:
    return Target(**found["target"], frames=found["frames"]) if found.get("target") else None
