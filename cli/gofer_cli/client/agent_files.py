"""Agent files: checking, pushing and writing them, and finding the agent that the user means."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from gofer import Agent, Fault, Gofer, GoferError, SavedAgent, Verdict
from gofer_cli.client import display, documents
from gofer_cli.failure import Invalid

_SUFFIXES = (".yaml", ".yml", ".json")


def check(path: Path) -> Verdict:
    """With no stack, so it can't tell whether a credential exists."""
    from gofer_orchestrator.definitions.check import check  # slow, and only this needs it

    try:
        found = check(documents.read_text(path, "The file"))
    except Invalid as error:
        return Verdict(valid=False, faults=[Fault(message=str(error))], warnings=[])
    return Verdict(valid=not found.faults, **found.model_dump(include={"faults", "warnings"}))


def push(client: Gofer, path: Path, agent_id: str | None, as_json: bool = False) -> SavedAgent:
    """To `agent_id`, or else to the agent with the file's title, or else to a new one."""
    text = documents.read_text(path, "The agent file")
    if agent_id is None and (title := documents.title_of(text)):
        same = _titled(client, title, "Choose one with `gofer agent push --id`")
        agent_id = same.agent_id if same else None
    try:
        if agent_id is None:
            saved = client.agents.create(text)
        else:
            saved = client.agents.update(agent_id, text, if_changed=True)
    except GoferError as error:
        if not error.faults:
            raise
        verdict = Verdict(valid=False, faults=error.faults, warnings=[])
        if as_json:
            print(display.as_json(described(path, verdict)))
        for text in lines(path, error.faults):
            display.progress.print(display.line(text))
        count = display.counted(len(error.faults), "fault")
        raise Invalid(f"{path} has {count}, so it was not saved.") from None
    for text in lines(path, saved.warnings, "warning: "):
        display.progress.print(display.line(text, "yellow"))
    return saved


def outcome(saved: SavedAgent) -> str:
    did = "Unchanged" if not saved.changed else "Created" if saved.version == 1 else "Updated"
    return f"{did}: {saved.title}, version {saved.version}"


def described(path: Path, verdict: Verdict) -> dict[str, Any]:
    return {"file": str(path), **verdict.model_dump(mode="json")}


def lines(path: Path, faults: Sequence[Fault], prefix: str = "") -> list[str]:
    """`file:line: message`, which editors can jump to."""
    return [
        f"{path}{f':{fault.line}' if fault.line else ''}: {prefix}{fault.message}"
        + (f" {fault.suggestion}" if fault.suggestion else "")
        + (f" [{fault.place}]" if fault.place else "")
        for fault in faults
    ]


def is_file(target: str) -> bool:
    return target.lower().endswith(_SUFFIXES) or os.path.isfile(target)  # noqa: PTH113 - any length


def find(client: Gofer, name: str) -> Agent:
    """`name` is an id or a title."""
    if name.startswith("wpid_"):
        return client.agents.get(name)
    if agent := _titled(client, name, "Use one of their ids"):
        return agent
    raise Invalid(f"There is no agent with the id or title {name!r}. See `gofer agent list`.")


def as_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _titled(client: Gofer, title: str, advice: str) -> Agent | None:
    found = [agent for agent in client.agents.list(title[:200]) if agent.title == title]
    if len(found) > 1:
        ids = ", ".join(agent.agent_id for agent in found)
        raise Invalid(f"Several agents are titled {title!r}. {advice}: {ids}.")
    return found[0] if found else None


class _Dumper(yaml.SafeDumper):
    """As people write it: lists indented, and text of several lines as a block."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else None
        if display.printable(text) != text or documents.reads_as_other_than_text(text):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
