"""The row of a new run of an agent, for a caller or for a block that triggers it."""

import asyncio
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_json
from sqlmodel import col, select, update

from gofer_common import inputs, json_input, sealed
from gofer_common.contracts.agent import (
    Agent,
    CheckedAgent,
    CredentialParameter,
    InputParameter,
    InputType,
    RunSpec,
    Trial,
)
from gofer_common.db import Database, owned
from gofer_common.downloads import DOWNLOADS, downloads_of
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.places import origin, urls_in
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, AgentVersion, Artifact, Credential, Run
from gofer_common.telemetry import traceparent

RUN_TYPE = "workflow_run"
MAX_INPUT_MB = 4

_LEADING_INPUT = re.compile(r"\s*(?:\{\{\s*(\w+)\s*\}\}|(\w+)$)")
_KEPT_BY_A_NEW_RUN = {
    *("org_id", "run_type", "title", "request", "spec", "credential_ids", "trusted_urls"),
    *("api_key_id", "webhook_url", "traceparent", "agent_id", "agent_version_id", "depth"),
}


async def prepare(
    platform: Platform,
    org_id: str,
    agent_id: str,
    given: Mapping[str, Any],
    parent: Run | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    headed: bool = False,
    disable_cache: bool = False,
    version: AgentVersion | None = None,
) -> Run:
    """Not yet inserted. `overrides` replace fields of the Agent, for this run alone.

    With a `parent`, `given` may have come from a page, so it earns no trust and no credential.
    """
    version = version or await latest_version(platform.db, org_id, agent_id)
    agent = Agent.model_validate({**version.body, **(overrides or {})})
    plain = await asyncio.to_thread(_as_json, given)
    granted = await _granted(platform.db, parent) if parent else None
    if parent:
        for key in plain.keys() & _keys(agent, "file_url"):
            plain[key] = await _parents_file(platform, parent, plain[key])
    values, logins = await _inputs(platform, org_id, agent, plain, granted)
    if parent:
        passed_on = {match[1] for match in sealed.PLACEHOLDER.finditer(to_json(values).decode())}
        logins += [each for each in granted or () if each in passed_on]
        trusted = parent.trusted_urls
    else:
        trusted = await asyncio.to_thread(_urls_of_inputs, agent, values)
    await _take_turn(platform.db, version, agent)
    spec = RunSpec(agent=agent, inputs=values, headed=headed, disable_cache=disable_cache)
    run = Run(
        id=new_id("wr"),
        org_id=org_id,
        run_type=RUN_TYPE,
        title=agent.title,
        request={"workflow_id": agent_id, "parameters": plain},
        spec=spec.model_dump(mode="json"),
        credential_ids=list(dict.fromkeys([*version.credential_ids, *logins])),
        trusted_urls=list(dict.fromkeys([*version.written_urls, *trusted])),
        webhook_url=agent.webhook_callback_url or None,
        traceparent=traceparent(),
        agent_id=agent_id,
        agent_version_id=version.id,
    )
    if parent:
        run.parent_run_id, run.depth = parent.id, parent.depth + 1
        run.api_key_id, run.traceparent = parent.api_key_id, parent.traceparent
        run.spec["headed"] = parent.spec.get("headed", False)
    return run


async def prepare_trial(
    platform: Platform, org_id: str, checked: CheckedAgent, given: Mapping[str, Any], trial: Trial
) -> Run:
    """It belongs to no agent, so it leaves that agent's profile, deliveries and webhook alone."""
    assert checked.agent
    definition = checked.agent.workflow_definition
    for label in filter(None, (trial.first, trial.last)):
        if label not in [block["label"] for block in definition.blocks]:
            raise InvalidError(f"{label} is no top-level block. For one in a loop, run the loop.")
    draft = AgentVersion(
        id="",
        org_id=org_id,
        agent_id="",
        version=0,
        title=checked.agent.title,
        body=checked.agent.model_dump(mode="json"),
        credential_ids=checked.credential_ids,
        written_urls=checked.written_urls,
    )
    apart = dict.fromkeys(
        ("run_sequentially", "persist_browser_session", "reuse_browser_session"), False
    )
    run = await prepare(platform, org_id, "draft", given, overrides=apart, version=draft)
    run.title, run.spec["trial"] = f"Test of {run.title}", trial.model_dump()
    run.agent_id = run.agent_version_id = run.webhook_url = None
    return run


async def check_inputs(
    platform: Platform, org_id: str, agent_id: str, given: Mapping[str, Any]
) -> None:
    """Raises what `prepare` would."""
    agent = Agent.model_validate((await latest_version(platform.db, org_id, agent_id)).body)
    await _inputs(platform, org_id, agent, await asyncio.to_thread(_as_json, given), None)


def again(run: Run, from_failure: bool) -> Run:
    """A new row for the same work, not yet inserted."""
    return Run(
        id=new_id(run.id.rpartition("_")[0]),
        rerun_of=history_of(run) if from_failure else None,
        **run.model_dump(include=_KEPT_BY_A_NEW_RUN),
    )


def history_of(run: Run) -> str:
    """The run that knows what has been sent. A rerun takes that over only as it starts."""
    return run.rerun_of if run.rerun_of and not run.started_at else run.id


async def latest_version(db: Database, org_id: str, agent_id: str) -> AgentVersion:
    version = await db.first(
        owned(AgentVersion, org_id)
        .join(AgentRow, col(AgentRow.id) == AgentVersion.agent_id)
        .where(AgentRow.id == agent_id, col(AgentRow.deleted_at).is_(None))
        .where(AgentRow.version == AgentVersion.version)
    )
    if version is None:
        raise NotFoundError(f"There is no agent {agent_id[:100]}.")
    return version


async def usable_credentials(db: Database, org_id: str, credential_ids: list[str]) -> set[str]:
    """Those of `credential_ids` that the organization may name."""
    if not credential_ids:
        return set()
    query = sealed.listed(org_id).where(col(Credential.id).in_(credential_ids))
    return {row.id for row in await db.all(query)}


async def grant(db: Database, run: Run, credential_id: str) -> None:
    """Give a run that is under way one more credential."""
    mine = col(Run.id) == run.id, col(Run.org_id) == run.org_id
    async with db.transaction() as session:
        # Locked, because the items of a parallel loop may each be adding one.
        query = select(Run.credential_ids).where(*mine).with_for_update(key_share=True)
        granted = (await session.exec(query)).one()
        if credential_id not in granted:
            granted = [*granted, credential_id]
            await session.exec(update(Run).where(*mine).values(credential_ids=granted))


async def _take_turn(db: Database, version: AgentVersion, agent: Agent) -> None:
    """Turn each pool of credentials, so that it begins with this run's."""
    pools = [
        each
        for each in agent.workflow_definition.parameters
        if isinstance(each, CredentialParameter) and len(each.credential_ids) > 1
    ]
    if not (pools and version.agent_id):
        return
    counting = update(AgentRow).where(col(AgentRow.id) == version.agent_id)
    counted = counting.values(turns=AgentRow.turns + 1).returning(col(AgentRow.turns))
    turn = (await db.execute(counted)).scalar_one() - 1
    for pool in pools:
        ids = pool.credential_ids
        at_random = pool.selection_strategy == "random"
        first = random.randrange(len(ids)) if at_random else turn % len(ids)
        pool.credential_ids = ids[first:] + ids[:first]


def _as_json(given: Mapping[str, Any]) -> dict[str, JsonValue]:
    payload = to_json(given)
    if len(payload) > MAX_INPUT_MB * 1024**2:
        raise InvalidError(f"The inputs are larger than the limit of {MAX_INPUT_MB} MB.")
    document = json_input.parse(payload, "The object of inputs")
    assert isinstance(document, dict)
    return document


async def _granted(db: Database, parent: Run) -> list[str]:
    """Read afresh: a run is granted the secrets that it seals as it goes."""
    found = await db.execute(select(col(Run.credential_ids)).where(Run.id == parent.id))
    return list(found.scalar_one())


async def _inputs(
    platform: Platform,
    org_id: str,
    agent: Agent,
    given: dict[str, JsonValue],
    granted: list[str] | None,
) -> tuple[dict[str, JsonValue], list[str]]:
    """The inputs' values, and the credentials among them. Raises with every fault."""
    parameters, login_keys = agent.workflow_definition.parameters, _keys(agent, "credential_id")
    if granted is not None:
        given = given | {key: _login_id(given.get(key)) for key in login_keys}
    values, faults = await asyncio.to_thread(inputs.resolve, parameters, given)

    logins = {key: str(values[key]) for key in login_keys if values.get(key)}
    named = list(logins.items()) + [
        (p.key, each)
        for p in parameters
        if isinstance(p, CredentialParameter)
        for each in p.fixed_ids
    ]
    usable = await usable_credentials(platform.db, org_id, [each for _, each in named])
    for key, credential_id in named:
        if granted is not None and key in logins and given[key] and credential_id not in granted:
            faults[key] = "the run that triggers this one was not given that credential."
        elif credential_id not in usable:
            faults[key] = "this organization has no credential with that id."
    for key in _keys(agent, "file_url"):
        uri = str(values.get(key))
        if uri.startswith("s3://") and not await _owns_file(platform, org_id, uri):
            faults[key] = "it is not an s3_uri that upload_file returned to this organization."
    if faults:
        raise InvalidError("\n".join(f"Input {key}: {fault}" for key, fault in faults.items()))
    return values, list(logins.values())


def _keys(agent: Agent, *kinds: InputType) -> list[str]:
    return [
        parameter.key
        for parameter in agent.workflow_definition.parameters
        if isinstance(parameter, InputParameter) and parameter.workflow_parameter_type in kinds
    ]


def _login_id(value: JsonValue) -> JsonValue:
    """A template renders a credential as the placeholders of its fields."""
    named = {match[1] for match in sealed.PLACEHOLDER.finditer(str(value))}
    return named.pop() if len(named) == 1 else value


async def _parents_file(platform: Platform, parent: Run, value: JsonValue) -> JsonValue:
    """A path in the parent's downloads would mean nothing to another run."""
    if not (isinstance(value, str) and value.startswith(DOWNLOADS)):
        return value
    named = Artifact.filename == value.removeprefix(DOWNLOADS)
    file = await platform.db.first(downloads_of(parent.org_id, parent.id).where(named))
    return platform.store.uri(file) if file else value


async def _owns_file(platform: Platform, org_id: str, uri: str) -> bool:
    query = owned(Artifact, org_id).where(
        Artifact.id == uri.rpartition("/")[2], col(Artifact.kind).in_(("upload", "download"))
    )
    file = await platform.db.first(query)
    return file is not None and uri == platform.store.uri(file)


def _urls_of_inputs(agent: Agent, values: dict[str, JsonValue]) -> list[str]:
    """One for each origin. A bare host counts only where a block's url begins with it."""
    written = {key: values[key] for key in _keys(agent, "string", "json")}
    urls = [url for _, text in _texts(written) for url in urls_in(text)]
    for field, template in _texts(agent.workflow_definition.blocks):
        if field == "url" and (leading := _LEADING_INPUT.match(template)):
            host = written.get(leading[1] or leading[2])
            if (
                isinstance(host, str)
                and "://" not in host
                and template[leading.end() :][:1] in "/?"
            ):
                urls.append(f"https://{host.strip()}")
    return [url for home, url in {origin(url): url for url in urls}.items() if home]


def _texts(value: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a JSON value, with the key that it is under."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _texts(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _texts(member, field)
