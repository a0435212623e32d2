"""Finding the element of an action: by its ref when live, by its durable target on replay."""

import re
from contextlib import suppress
from typing import Any

from gofer_browser import challenges, runtime
from gofer_browser.actions.hand import ActionError, Hand, when_ready
from gofer_browser.frames import SeenFrame, visible_frames
from gofer_browser.rules import pick_row
from gofer_common import places
from gofer_common.contracts.actions import Pointing
from gofer_common.contracts.browser import Act, Choose, Cue, Outcome
from gofer_common.contracts.routine import Rule, Target
from gofer_common.page_text.certainty import UndecidedError

_REPLAY_S = 5
_CHANGING = "the page keeps changing"


async def aim(
    hand: Hand, act: Act, outcome: Outcome, documents: dict[str, tuple[SeenFrame, str]], goal: str
) -> None:
    """Set `hand.frame` and `hand.aimed`, and write what was found into `outcome`."""
    options = {
        "goal": goal,
        "mayCommit": act.action.may_commit,
        "byRule": act.rule is not None,
        "aside": act.aside,
    }
    seen = None
    if act.page is not None:
        hand.aimed = await when_ready(lambda: _by_target(hand, act, options), hand.tabs, _REPLAY_S)
        outcome.target = act.target
        seen = SeenFrame(hand.frame, tuple(act.target.frames)) if act.target else None
    elif act.action.ref:
        seen, options = _by_ref(act.action.ref, documents, options)
        hand.frame = seen.frame
        hand.aimed = await hand.ask("aim", options)
        outcome.not_durable = hand.aimed.get("why")
        outcome.alone = hand.aimed.get("alone", False)
        if found := hand.aimed.get("target"):
            outcome.target = Target.model_validate({**found, "frames": seen.path})
        if act.rule and outcome.target:
            await _check_rule(hand, act.rule, outcome.target, outcome)
    elif act.action.do != "goto":
        at = [act.action.x, act.action.y] if isinstance(act.action, Pointing) else None
        focused = await runtime.call(hand.frame, "aim", {**options, "at": at})
        hand.aimed = focused if at or act.action.do in ("press", "type") else {}
    if act.action.by_sight:
        outcome.target, outcome.not_durable = None, "it goes by how the page looks"
    outcome.element = hand.aimed.get("element", "")
    outcome.concealed = hand.aimed.get("concealed", False)
    await challenges.spare(hand, act.action, seen)


def _by_ref(
    ref: str, documents: dict[str, tuple[SeenFrame, str]], options: dict[str, Any]
) -> tuple[SeenFrame, dict[str, Any]]:
    match = re.fullmatch(r"([a-z]?)(\d+)", ref)
    if not match or match[1] not in documents or documents[match[1]][0].frame.is_detached():
        raise ActionError("the page changed before this action", "stale")
    seen, document_id = documents[match[1]]
    return seen, {**options, "ref": int(match[2]), "seenIn": document_id}


async def first_ready(hand: Hand, request: Choose) -> int | None:
    async def attempt() -> dict[str, Any]:
        for index, cue in enumerate(request.cues):
            found = await _find(hand, cue, request.start_url)
            if found.get("target"):
                found = await _ask(hand, "cue", found["target"], cue.clicks)
            if "problem" not in found:
                return {"index": index}
        return _passing("none is ready")

    with suppress(ActionError):
        return int((await when_ready(attempt, hand.tabs, _REPLAY_S * request.patient))["index"])
    return None


async def _by_target(hand: Hand, act: Act, options: dict[str, Any]) -> dict[str, Any]:
    found = await _find(hand, Cue(page=act.page or "", target=act.target), act.start_url)
    if "problem" in found or not (act.target or act.action.do == "press"):
        return found if "problem" in found else {}
    return await _ask(hand, "aim", options | found)


async def _find(hand: Hand, cue: Cue, start_url: str | None) -> dict[str, Any]:
    """Set `hand.frame`, and give the target as the page's script takes it."""
    if not places.matches(cue.page, hand.page.url, start_url):
        return _passing(f"the page is {places.pattern(hand.page.url, start_url)}, not {cue.page}")
    path = tuple(cue.target.frames) if cue.target else ()
    seen = await visible_frames(hand.page) if path else [SeenFrame(hand.page.main_frame, ())]
    frames = [each.frame for each in seen if each.path == path]
    if len(frames) != 1:
        return _passing(f'{len(frames)} frames are named "{path[-1]}"')
    hand.frame = frames[0]
    target = cue.target and cue.target.model_copy(deep=True)
    try:
        if target and target.row and target.row.rule:
            target.row.cells = await pick_row(hand.frame, target.row.rule, target.row.headers)
    except (UndecidedError, runtime.FrameGoneError) as error:
        return _passing(str(error) or _CHANGING)
    return {"target": target and target.model_dump()}


async def _ask(hand: Hand, name: str, *args: Any) -> dict[str, Any]:
    try:
        answer: dict[str, Any] = await runtime.call(hand.frame, name, *args)
    except runtime.FrameGoneError:
        return _passing(_CHANGING)
    return answer


def _passing(problem: str) -> dict[str, Any]:
    return {"problem": problem, "passing": True}


async def _check_rule(hand: Hand, rule: Rule, target: Target, outcome: Outcome) -> None:
    """A rule is kept only if it picks the model's own row. If it picks another, one is wrong."""
    assert target.row
    try:
        picked = await pick_row(hand.frame, rule, target.row.headers)
    except UndecidedError as error:
        outcome.target, outcome.not_durable = None, f"its rule can't be applied: {error}"
        return
    if any(picked.get(heading) != text for heading, text in target.row.cells.items()):
        row = " | ".join(dict.fromkeys(picked.values()))
        raise ActionError(f"not done, because over the whole table your rule picks this row: {row}")
    target.row.cells, target.row.rule = {}, rule
