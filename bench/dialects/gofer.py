"""Gofer: the page as lines of text, in which `[12] role "name"` marks each control."""

from __future__ import annotations

import json
import re
from typing import Any

from ..model import Reply, Request
from ..workloads import Solution, Step

_ARGUMENT = {"fill": "text", "select": "option"}


def reply(request: Request, solution: Solution) -> Reply:
    page: str = re.findall(r"<page>(.*)</page>", "\n".join(request.texts[1:]), re.S)[-1]
    met = solution.done_text in page
    if '"met"' in request.texts[0]:
        return Reply("verify", {"reason": "Compared with the goal.", "met": met})
    if met:
        evidence, changed = [solution.done_text], solution.changes_site
        return _plan([{"do": "done", "evidence": evidence, "changed": changed}])

    listed = re.search(r"whatever its value: (.*)", request.texts[1])
    inputs = json.loads(listed[1]) if listed else {}
    actions = []
    for step in solution.steps_for(page):
        control = _control(step, page)
        if not control and "lines folded" not in page:
            raise LookupError(f"no control named {step.label!r}")
        if not control:
            actions.append({"do": "find", "text": step.label})
            break
        actions.append(_action(step, control[1]) | _source(step, inputs))
    return _plan(actions)


def _control(step: Step, page: str) -> re.Match[str] | None:
    role = "(?:link|button)" if step.verb == "click" else r"(?!link|button)\w+"
    names = f"{re.escape(step.label)}|{re.escape(step.name)}"
    return re.search(rf'\[(\w+)\] {role} "(?:{names})"', page)


def _action(step: Step, ref: str) -> dict[str, Any]:
    argument = {_ARGUMENT[step.verb]: step.value} if step.verb in _ARGUMENT else {}
    return {"do": step.verb, "ref": ref, **argument}


def _source(step: Step, inputs: dict[str, str]) -> dict[str, str]:
    """The input that is named after the field, or whose value is the control's name or text."""
    field = step.label.lower().replace(" ", "_")
    named = [key for key, value in inputs.items() if key == field or value == step.label]
    named += [key for key, value in inputs.items() if value == step.value]
    return {"from": named[0]} if named else {}


def _plan(actions: list[dict[str, Any]]) -> Reply:
    # Every workload's goal spells out its values and its target.
    declared = [{"from": "task", **action} for action in actions]
    return Reply("plan", {"note": "Continue.", "actions": declared})
