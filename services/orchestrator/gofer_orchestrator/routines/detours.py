"""Sorting a run's steps into those that are always taken, and those that only sometimes are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gofer_common.contracts.routine import MAX_DETOURS, Detour, LiveStep, Step
from gofer_orchestrator.engine.sign_in import SIGN_IN

_LOGIN_FIELD = re.compile(r"\{\{\s*\w+\.(username|password|totp|magic_link)\s*\}\}")
_MAX_SEGMENT = 20


@dataclass
class Taken:
    step: Step | LiveStep
    aside: bool = False  # it was declared to only clear the way
    showing: set[str] = field(default_factory=set)  # the controls on the page before it


def sort_out(
    taken: list[Taken], last_page: str | None, is_login: bool
) -> tuple[list[Step | LiveStep], list[Detour]]:
    """A sign-in is optional only if what follows it was out of reach without it. Otherwise a
    renamed field would have a replay go on as a guest.
    """
    detours = [
        Detour(steps=[each.step]) for each in taken if each.aside and isinstance(each.step, Step)
    ]
    segments = list(_segments([each for each in taken if not each.aside]))
    steps: list[Step | LiveStep] = []
    while segments:
        count = len(segments) if is_login else _sign_in_length(segments)
        group = segments[:count]
        following = segments[count][0].step if segments[count:] else last_page
        recorded = [[e.step for e in each if isinstance(e.step, Step)] for each in group]
        sound = all(
            0 < len(r) == len(s) <= _MAX_SEGMENT for r, s in zip(recorded, group, strict=True)
        )
        if group and sound and (is_login or _was_blocked(group[0][0], following)):
            # A link to the sign-in counts too; a login block's other clicks may be banners.
            detours += [Detour(steps=r, signs_in=_signs_in(r) or _is_link(r)) for r in recorded]
        else:
            count = max(count, 1)
            steps += [each.step for segment in segments[:count] for each in segment]
        del segments[:count]
    return steps, detours


def merged(new: list[Detour], old: list[Detour]) -> list[Detour]:
    """A new detour replaces the old one that begins as it does."""
    by_cue = {_cue(detour): detour for detour in reversed([*new, *old])}
    return list(reversed(by_cue.values()))[:MAX_DETOURS]


def dropped_sign_ins(old: list[Step | LiveStep], new: list[Step | LiveStep]) -> list[Detour]:
    """Those that a verified run has now done without."""
    found, kept = (
        [
            steps
            for segment in _segments([Taken(step) for step in each])
            if _signs_in(steps := [e.step for e in segment if isinstance(e.step, Step)])
            and len(steps) == len(segment) <= _MAX_SEGMENT
        ]
        for each in (old, new)
    )
    return [] if kept else [Detour(steps=steps, signs_in=True) for steps in found]


def _cue(detour: Detour) -> str:
    first = detour.steps[0]
    return first.model_dump_json(include={"page", "target"}, exclude={"target": {"form"}})


def _segments(taken: list[Taken]) -> Iterator[list[Taken]]:
    """Each ends with the step that leaves its page or sends its form."""
    segment: list[Taken] = []
    for each in taken:
        segment.append(each)
        step = each.step
        if isinstance(step, LiveStep) or step.action.may_commit or step.effect.navigates:
            yield segment
            segment = []
    if segment:
        yield segment


def _sign_in_length(segments: list[list[Taken]]) -> int:
    """How many of the first segments make up a sign-in."""
    steps = [[e.step for e in segment if isinstance(e.step, Step)] for segment in segments[:6]]
    start = int(_is_link(steps[0]))
    end = next((n for n in range(start, len(steps)) if not _signs_in(steps[n])), len(steps))
    return end if end > start else 0


def _signs_in(steps: list[Step]) -> bool:
    harmless = not any(step.effect.commits or step.effect.downloads for step in steps)
    return harmless and any(_LOGIN_FIELD.search(step.action.model_dump_json()) for step in steps)


def _is_link(steps: list[Step]) -> bool:
    target = steps[0].target if len(steps) == 1 and not steps[0].effect.commits else None
    return bool(target and SIGN_IN.search(target.name))


def _was_blocked(first: Taken, following: Step | LiveStep | str | None) -> bool:
    assert isinstance(first.step, Step)
    if not isinstance(following, Step):
        return following != first.step.page  # the model, if it comes next, sees for itself
    target = following.target
    unseen = bool(
        first.showing and target and f'{target.role} "{target.name}"' not in first.showing
    )
    return following.page != first.step.page or (unseen and not following.uses)
