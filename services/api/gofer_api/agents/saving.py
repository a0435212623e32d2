"""Checking, saving, moving and deleting agents. The orchestrator judges a definition."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field, JsonValue, model_validator
from pydantic_core import to_json
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_api import tag_store
from gofer_api.agents import folders, shapes
from gofer_api.agents.access import OwnAgent, locked
from gofer_api.agents.shapes import AgentView, SavedAgent
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body
from gofer_common import agent_runs, tags
from gofer_common.agent_files import MAX_FILE_BYTES, Fault
from gofer_common.bus import MAX_MESSAGE_BYTES, Request
from gofer_common.contracts.agent import CHECK, SCHEMA, CheckAgent, CheckedAgent
from gofer_common.contracts.vault import PLATFORM
from gofer_common.db import owned
from gofer_common.errors import ConflictError, InvalidError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, AgentVersion, ApiKey, Folder, now
from gofer_common.tags import Tag

router = APIRouter()


class AgentFile(Body):
    json_definition: JsonValue = Field(None, repr=False)
    yaml_definition: str | None = Field(
        None, repr=False, description="The file's text, YAML or JSON. Faults then have lines."
    )

    @model_validator(mode="after")
    def _one_form(self) -> "AgentFile":
        if (self.json_definition is None) == (self.yaml_definition is None):
            raise InvalidError("Send one of json_definition and yaml_definition.")
        if isinstance(self.json_definition, str):
            self.json_definition, self.yaml_definition = None, self.json_definition
        self.json_definition = shapes.restored(self.json_definition)
        return self


class Verdict(BaseModel):
    valid: bool
    faults: list[Fault]
    warnings: list[Fault]


class Move(Body):
    folder_id: str | None = Field(None, description="Unset, it leaves its folder.")


@dataclass
class _Checked:
    definition: CheckedAgent
    tags: list[Tag] | None = None  # None if the file doesn't say
    folder_id: str | None = None


@router.get("/schema.json")
async def get_agent_schema(platform: AppPlatform) -> dict[str, Any]:
    """The JSON Schema of an agent file, for editors. Needs no key."""
    return (await platform.bus.call(SCHEMA, Request(org_id=PLATFORM))).json_schema


@router.post("/check")
async def check_agent(file: AgentFile, caller: Caller, platform: AppPlatform) -> Verdict:
    """What saving would say. Nothing is stored."""
    found = (await _check(platform, caller.org_id, file, seal=False)).definition
    return Verdict(valid=not found.faults, faults=found.faults, warnings=found.warnings)


@router.post("")
async def create_agent(
    file: AgentFile, caller: Caller, platform: AppPlatform, folder_id: str = ""
) -> SavedAgent:
    """Faults give 422, with all of them."""
    if folder_id:
        await platform.db.get(Folder, caller.org_id, folder_id, "folder")
    checked = _valid(await _check(platform, caller.org_id, file, seal=True))
    checked.folder_id = folder_id or checked.folder_id
    row = AgentRow(id=new_id("wpid"), org_id=caller.org_id)
    async with platform.db.transaction() as session:
        await _file_away(session, row, checked, caller)
        session.add(row)
        await session.flush()
        version = _version(row, checked.definition, _digest(platform, file))
        session.add(version)
    return _saved(row, version, checked, changed=True)


@router.post("/{agent_id}")
async def update_agent(
    agent: OwnAgent,
    file: AgentFile,
    caller: Caller,
    platform: AppPlatform,
    if_changed: Annotated[bool, Query(description="Make no version that equals the last.")] = False,
    base_version: Annotated[int | None, Query(description="409 unless this is the latest.")] = None,
) -> SavedAgent:
    """Saves a new version. Runs under way keep theirs."""
    latest = await agent_runs.latest_version(platform.db, agent.org_id, agent.id)
    digest = _digest(platform, file)
    # Sealing gives each secret a new placeholder, so a file that holds one is known by its digest.
    same_file = if_changed and latest.source_digest == digest
    checked = _valid(await _check(platform, agent.org_id, file, seal=not same_file))
    async with platform.db.transaction() as session:
        row = await locked(session, agent)
        if base_version not in (None, row.version):
            raise ConflictError(
                f"Someone has saved version {row.version} since you opened {base_version}."
            )
        await _file_away(session, row, checked, caller)
        if same_file:
            return _saved(row, latest, checked, changed=False)
        last = owned(AgentVersion, row.org_id).where(
            AgentVersion.agent_id == row.id, AgentVersion.version == row.version
        )
        latest = (await session.exec(last)).one()
        version = _version(row, checked.definition, digest)
        # As text, because Python holds 1, 1.0 and True to be equal.
        if if_changed and to_json(version.body) == to_json(latest.body):
            return _saved(row, latest, checked, changed=False)
        row.version = version.version = row.version + 1
        row.modified_at = now()
        session.add(version)
    return _saved(row, version, checked, changed=True)


@router.put("/{agent_id}/folder")
async def move_agent(agent: OwnAgent, body: Move, platform: AppPlatform) -> AgentView:
    latest = await agent_runs.latest_version(platform.db, agent.org_id, agent.id)
    async with platform.db.transaction() as session:
        row = await locked(session, agent)
        row.folder_id = (
            await folders.hold(session, row.org_id, body.folder_id) if body.folder_id else None
        )
        row.modified_at = now()
    return shapes.read(row, latest)


@router.post("/{agent_id}/delete")
async def delete_agent(agent: OwnAgent, platform: AppPlatform) -> None:
    """Its runs stay, and those under way go on."""
    await platform.db.update(agent, deleted_at=now())


async def sealed_draft(platform: Platform, org_id: str, file: AgentFile) -> CheckedAgent:
    """For using a file without saving it. Faults give 422."""
    return _valid(await _check(platform, org_id, file, seal=True)).definition


async def _check(platform: Platform, org_id: str, file: AgentFile, seal: bool) -> _Checked:
    request = CheckAgent(
        org_id=org_id, text=file.yaml_definition, document=file.json_definition, seal=seal
    )
    if len(request.model_dump_json().encode()) > MAX_MESSAGE_BYTES:  # not the limit to name
        raise InvalidError(f"The agent is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    found = await platform.bus.call(CHECK, request)
    checked = _Checked(found)
    if (written := found.extras.get("tags")) is not None:
        checked.tags = tags.from_file(written or [])
    if folder_id := found.extras.get("folder_id"):
        if await platform.db.first(owned(Folder, org_id).where(Folder.id == str(folder_id))):
            checked.folder_id = str(folder_id)
        else:  # as in any file that was exported elsewhere
            message = "This organization has no such folder, so the key is ignored."
            found.warnings.append(Fault(place="folder_id", message=message))
    return checked


def _valid(checked: _Checked) -> _Checked:
    if faults := checked.definition.faults:
        detail = [
            {"loc": ["body", fault.place], "msg": fault.message, "type": "invalid_definition"}
            | fault.model_dump(exclude={"message"})
            for fault in faults
        ]
        raise HTTPException(422, detail)
    return checked


async def _file_away(
    session: AsyncSession, row: AgentRow, checked: _Checked, caller: ApiKey
) -> None:
    """A file that names no folder or tags leaves them as they are."""
    if checked.folder_id:
        row.folder_id = await folders.hold(session, row.org_id, checked.folder_id)
    if checked.tags is not None:
        await tag_store.set_tags(session, row, checked.tags, caller)


def _digest(platform: Platform, file: AgentFile) -> str:
    return platform.settings.keyed_digest(b"agent file\0" + to_json(file)).hex()


def _version(row: AgentRow, checked: CheckedAgent, digest: str) -> AgentVersion:
    assert checked.agent
    return AgentVersion(
        id=new_id("w"),
        org_id=row.org_id,
        agent_id=row.id,
        version=row.version,
        title=checked.agent.title,
        body=checked.agent.model_dump(mode="json"),
        credential_ids=checked.credential_ids,
        written_urls=checked.written_urls,
        source_digest=digest,
    )


def _saved(row: AgentRow, version: AgentVersion, checked: _Checked, changed: bool) -> SavedAgent:
    view = dict(shapes.read(row, version))
    return SavedAgent(**view, warnings=checked.definition.warnings, changed=changed)
