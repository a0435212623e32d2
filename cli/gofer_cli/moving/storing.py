"""Saving what was read, so that a second import adds nothing again and undoes no edit."""

from collections import defaultdict
from pathlib import PurePath

from gofer import Agent, Fault, Gofer, InvalidError
from gofer_cli.moving import adapting, files, schedules
from gofer_cli.moving.credentials import Credentials
from gofer_cli.moving.haul import ORIGIN_KEY, Haul, Item, Json, blocks_in, digest


def store(client: Gofer, haul: Haul, update: bool, dry_run: bool) -> None:
    """Fills in each item's outcome."""
    items = _distinct([item for item in haul.items if not item.outcome])
    agents = client.agents.list()
    earlier = {origin: agent for agent in agents if (origin := _origin(agent))}
    credentials = Credentials(client.credentials.list(), haul.credentials)
    folders = _Folders(client)
    for item in items:
        adapting.adapt(item, credentials)
        item.document.pop("folder_id", None)
        known = earlier.get(item.origin)
        if known and not update:
            item.end("kept").agent_id = known.agent_id
        elif _passes(client, item) and not dry_run:
            _point_triggers(item.document, earlier)
            if item.folder:
                item.document["folder_id"] = folders.id_of(item.folder, item.folder_description)
            _save(client, item, known, earlier)
        elif not item.outcome:
            item.end("updated" if known else "added").agent_id = known.agent_id if known else None
    moved = [item for item in items if item.outcome != "refused"]
    reachable = {*earlier, *(item.origin for item in moved), *(a.agent_id for a in agents)}
    reachable |= {agent.agent_id for agent in earlier.values()}
    for item in moved:
        for target in _targets(item.document) - reachable:
            item.note(
                f"It triggers {target}, which is not imported. Import that, or edit the block."
            )
        schedules.move(client, item, credentials, dry_run)
    if not dry_run:
        _relink(client, earlier)
        for folder in haul.empty_folders:
            folders.id_of(str(folder.get("title")), folder.get("description"))


class _Folders:
    def __init__(self, client: Gofer) -> None:
        self._client = client
        self._ids = {folder.title: folder.folder_id for folder in client.folders.list()}

    def id_of(self, title: str, description: str | None) -> str:
        title = title.strip()[:200].strip() or "Imported"
        if title not in self._ids:
            self._ids[title] = self._client.folders.create(title, description).folder_id
        return self._ids[title]


def _distinct(items: list[Item]) -> list[Item]:
    """Gives each its origin: its old id, else its title, else its title and its file's name."""
    groups: defaultdict[str, list[Item]] = defaultdict(list)
    for item in items:
        group = groups[item.old_id or digest(item.title)]
        if twin := next((each for each in group if each.document == item.document), None):
            item.end("skipped", f"It repeats {twin.source}.")
        else:
            group.append(item)
    for origin, group in groups.items():
        newest = max(group, key=_version)
        for item in group:
            item.origin = origin
            if item.old_id and item is not newest:
                item.end(
                    "skipped", f"{newest.source} is the same agent, in a version as new or newer."
                )
            elif not item.old_id and len(group) > 1:
                name = PurePath(item.source).name
                alone = sum(PurePath(each.source).name == name for each in group) == 1
                item.origin = digest(f"{item.title}/{name if alone else item.source}")
    return [item for item in items if not item.outcome]


def _version(item: Item) -> int:
    return version if isinstance(version := item.document.get("version"), int) else 0


def _passes(client: Gofer, item: Item) -> bool:
    try:
        verdict = client.agents.check(files.as_text(item.document))
    except InvalidError as error:
        item.end("refused", str(error))
        return False
    for warning in verdict.warnings:
        item.note(_text(item, warning))
    if not verdict.valid:
        item.end("refused", *(_text(item, fault) for fault in verdict.faults))
    return verdict.valid


def _save(client: Gofer, item: Item, known: Agent | None, earlier: dict[str, Agent]) -> None:
    text = files.as_text(item.document)
    try:
        if known:
            saved = client.agents.update(known.agent_id, text, if_changed=True)
        else:
            saved = client.agents.create(text)
    except InvalidError as error:
        item.end("refused", str(error))
    else:
        item.end("added" if not known else "updated" if saved.changed else "kept")
        item.agent_id, earlier[item.origin] = saved.agent_id, saved


def _text(item: Item, fault: Fault) -> str:
    around = [place for place in item.lines if fault.place.startswith(place)]
    line = item.lines[max(around, key=len)] if around and fault.place else None
    where = f" [{fault.place}]" if fault.place else ""
    return files.fault_text(line, fault.message, fault.suggestion) + where


def _origin(agent: Agent) -> str | None:
    marks = (tag for tag in agent.tags if tag.startswith(f"{ORIGIN_KEY}:"))
    return next(marks, "").partition(":")[2] or None


def _triggers(document: Json) -> list[Json]:
    blocks = blocks_in(document["workflow_definition"].get("blocks"))
    return [block for block in blocks if block.get("block_type") == "workflow_trigger"]


def _targets(document: Json) -> set[str]:
    named = {str(block.get("workflow_permanent_id")) for block in _triggers(document)}
    return {target for target in named if "{" not in target}


def _point_triggers(document: Json, imported: dict[str, Agent]) -> None:
    for block in _triggers(document):
        if target := imported.get(str(block.get("workflow_permanent_id"))):
            block["workflow_permanent_id"] = target.agent_id


def _relink(client: Gofer, imported: dict[str, Agent]) -> None:
    """For an agent that came before one that it triggers, in this import or an earlier one."""
    for agent in imported.values():
        if _targets({"workflow_definition": agent.workflow_definition}) & imported.keys():
            document = client.agents.definition(agent.agent_id)
            _point_triggers(document, imported)
            client.agents.update(agent.agent_id, document, if_changed=True)
