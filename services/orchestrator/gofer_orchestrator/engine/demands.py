"""What a goal's own words ask for, as far as code can tell.

It reads English. In another language no evidence counts as strong, so the validator decides.
"""

import re

from pydantic import JsonValue

from gofer_orchestrator.engine.evidence import Findings

_CHANGES = re.compile(
    r"\b(?<!the )(add|apply|approve|book|buy|cancel|change|complete|create|delete|edit|enter|fill|"
    r"invite|order|pay|place|post|register|remove|rename|reply|request|reserve|save|send|set|"
    r"sign up|submit|subscribe|transfer|turn|update|upload)\b",
    re.I,
)
_LOOKS = re.compile(
    r"\b(open|go to|view|show|find|read|get|return|extract|look up|what|which)\b", re.I
)
_DOWNLOADS = re.compile(r"(?:^|[.;:,\n] ?|\b(?:and|then) )download\b", re.I)
_OPTIONAL = re.compile(r"\b(if|unless|any|new|up to|at most)\b", re.I)
_SEVERAL = re.compile(r"\b(all|each|every|both)\b", re.I)
_CONFIRMS = re.compile(
    r"\b(thanks?|received|success\w*|saved|submitted|confirmed|created|sent|placed|booked|"
    r"updated|deleted|cancell?ed)\b",
    re.I,
)
_DENIES = re.compile(
    r"\b(no|not|never|fail\w*|unable|cannot|draft|will|once|if)\b|n['\u2019]t\b|\?", re.I
)
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(
    r"\b(?:all|first|top|last|newest|latest|download|list|extract|collect|return)(?: the)? "
    rf"(\d{{1,3}}|{'|'.join(_NUMBERS)}) (?!(?:second|minute|hour|day|week|month|quarter|year|page|"
    r"digit|character|letter|word|column|field)s\b)([a-z]+s)\b",
    re.I,
)


def shortfall(goal: str, findings: Findings, data: JsonValue) -> str | None:
    """What the goal plainly asks for, and the run doesn't have."""
    if _OPTIONAL.search(goal):
        return None
    downloads = _DOWNLOADS.search(goal)
    if downloads and not findings.files:
        return "the task asks for a download, and no file has been downloaded"
    lists = [data] if isinstance(data, list) else _lists_in(data)
    have = len(findings.files) if downloads else max(map(len, lists), default=None)
    if (counted := _COUNT.search(goal)) and have is not None:
        word = counted[1].lower()
        wanted = int(word) if word.isdigit() else _NUMBERS.index(word) + 2
        # One file may hold them all, as an export or an archive does.
        if have < wanted and not (downloads and have == 1):
            return f"the task asks for {wanted} {counted[2]}, and {wanted - have} are missing"
    return None


def counts(goal: str) -> bool:
    """Whether it says how many items it wants."""
    return bool(_COUNT.search(goal))


def is_answered(goal: str, findings: Findings, data: JsonValue) -> bool:
    """Whether new evidence is also about this goal. A true but idle quote is not."""
    lines = [
        line
        for each in findings.evidence
        if each.fresh
        for line in findings.lines.get(each.value, [each.value])
        if not _DENIES.search(line)
    ]
    if _SEVERAL.search(goal) or _COUNT.search(goal):
        return False
    if findings.committed and not findings.signed_in and _CHANGES.search(goal):
        return not findings.unfinished and any(map(_CONFIRMS.search, lines))
    if _CHANGES.search(goal):
        return False
    if _DOWNLOADS.search(goal):
        return any(each.kind == "file" and each.fresh for each in findings.evidence)
    named = re.findall(r"[\w-]*\d{3}[\w-]*", goal)[-1:]
    names_it = any(name in line for name in named for line in lines)
    return bool(_LOOKS.search(goal)) and (data is not None or names_it)


def _lists_in(data: JsonValue) -> list[list[JsonValue]]:
    return (
        [each for each in data.values() if isinstance(each, list)] if isinstance(data, dict) else []
    )
