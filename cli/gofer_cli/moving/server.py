"""Agents on a Skyvern server, or another Gofer. It is only ever read."""

import re
from itertools import count
from typing import Any

from gofer import AccessError, Gofer, GoferError, NotFoundError, UnreachableError
from gofer.wire import segment
from gofer_cli.failure import Failure, Invalid
from gofer_cli.moving.haul import Haul, Item, Json, objects

_PAGE_SIZE = 50
_MAX_PAGES = 2000


def read(url: str, key: str) -> Haul:
    base_url = re.sub(r"(/api)?(/v1)?/*$", "", url.strip())
    try:
        with Gofer(base_url, key) as server:
            return _read(server)
    except AccessError:
        raise Invalid(f"{base_url} refused the key.") from None
    except NotFoundError:
        raise Invalid(f"{base_url} has no /v1/agents. Give the address of its API.") from None
    except UnreachableError as error:
        raise Failure(f"{base_url} doesn't answer: {error.__cause__}") from None
    except GoferError as error:
        raise Failure(f"{base_url} can't be read, so nothing was imported: {error}") from None


def _read(server: Gofer) -> Haul:
    path, wanted = "/agents", {"status": ["published", "draft"]}
    try:
        agents = _listed(server, path, "workflow_permanent_id", **wanted)
    except NotFoundError:
        agents = _listed(server, path := "/workflows", "workflow_permanent_id", **wanted)
    folders = _if_served(server, "/folders", "folder_id")
    schedules = _if_served(server, "/schedules", "workflow_schedule_id").values()
    items = []
    for agent_id, agent in agents.items():
        folder = folders.get(agent.get("folder_id") or "", {})
        item = Item(agent_id, agent, {}, folder.get("title"), folder.get("description"))
        item.schedules = [s for s in schedules if s.get("workflow_permanent_id") == agent_id]
        if "tags" not in agent:
            agent["tags"] = _tags(server, f"{path}/{segment(agent_id)}/tags")
        items.append(item)
    used = {agent.get("folder_id") for agent in agents.values()}
    empty = [folder for folder_id, folder in folders.items() if folder_id not in used]
    return Haul(items[::-1], _if_served(server, "/credentials", "credential_id"), empty)


def _tags(server: Gofer, path: str) -> list[Json]:
    try:
        reply = server.request("GET", path)
    except NotFoundError:
        return []
    return objects(reply.get("tags") if isinstance(reply, dict) else None)


def _if_served(server: Gofer, path: str, id_field: str) -> dict[str, Json]:
    """Older servers have no folders or schedules."""
    try:
        return _listed(server, path, id_field)
    except NotFoundError:
        return {}


def _listed(server: Gofer, path: str, id_field: str, **filters: Any) -> dict[str, Json]:
    """Until a page has nothing new: a server may make its pages smaller than was asked."""
    found: dict[str, Json] = {}
    for page in count(1):
        reply = server.request("GET", path, page=page, page_size=_PAGE_SIZE, **filters)
        listed = reply.get("schedules") if isinstance(reply, dict) else reply
        rows = [row for row in objects(listed) if isinstance(row.get(id_field), str)]
        if rows != listed or page > _MAX_PAGES:
            raise GoferError(f"its /v1{path} is not the list that Skyvern's API gives.")
        if all(row[id_field] in found for row in rows):
            break
        found |= {row[id_field]: row for row in rows}
    return found
