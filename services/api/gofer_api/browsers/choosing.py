"""Giving a new run the browser that its request asks for."""

from gofer_api.runs.request import RunRequest
from gofer_common import browser_sessions, browser_setup
from gofer_common.contracts.agent import Agent, RunSpec
from gofer_common.contracts.browser_options import BrowserOptions, cdp_origin
from gofer_common.db import owned
from gofer_common.egress import load_policy, upstream
from gofer_common.errors import InvalidError
from gofer_common.places import host_and_port
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, Credential, Run

_OPTIONS = set(BrowserOptions.model_fields)


async def choose(platform: Platform, run: Run, body: RunRequest) -> None:
    """The request's options replace the agent's. Secrets among them are sealed."""
    given = {name: value for name, value in body if name in _OPTIONS and value}
    if not (given or body.browser_session_id or run.spec["agent"].get("proxy_location")):
        return
    spec = RunSpec.model_validate(run.spec)
    agent = spec.agent
    if body.browser_session_id or body.browser_profile_id or body.browser_address:
        # That browser may be signed in as someone else, which the agent must not remember.
        agent.persist_browser_session = agent.reuse_browser_session = False
        agent.browser_profile_id = agent.browser_address = None
        agent.cdp_connect_headers = {}
    for name, value in given.items():
        setattr(agent, name, value)
    if body.browser_session_id:
        await _use_session(platform, run, spec, body.browser_session_id)
    await browser_setup.check(platform, run.org_id, agent)
    if agent.browser_address:
        _refuse_settings(spec, "browser_address")
        place = host_and_port(cdp_origin(agent.browser_address))
        await (await load_policy(platform)).resolve(*place)
    await _require_known(platform, run.org_id, browser_setup.placeholders(agent))
    await browser_setup.seal(platform, run.org_id, agent)
    run.credential_ids = list(dict.fromkeys(run.credential_ids + browser_setup.placeholders(agent)))
    run.spec, run.browser_profile_id = spec.model_dump(mode="json"), agent.browser_profile_id
    run.request = run.request | _echo(agent, set(given))


async def _require_known(platform: Platform, org_id: str, credential_ids: list[str]) -> None:
    """A request may be a copy of an earlier run's `run_request`, with its placeholders."""
    for credential_id in credential_ids:
        await platform.db.get(Credential, org_id, credential_id, "sealed secret")


async def _use_session(platform: Platform, run: Run, spec: RunSpec, session_id: str) -> None:
    agent = spec.agent
    named = owned(BrowserSession, run.org_id).where(BrowserSession.id == session_id)
    session = await platform.db.first(named)
    if not (session and session.expires_at):
        raise InvalidError(f"browser_session_id: this organization has no session {session_id}.")
    browser_sessions.require_open(session)
    if agent.browser_address or agent.browser_profile_id not in (None, session.profile_id):
        raise InvalidError(
            "Give only one of browser_session_id, browser_profile_id and browser_address."
        )
    own = BrowserOptions(proxy_location=session.proxy_location).proxy_location
    if upstream.name_of(agent.proxy_location) not in (upstream.DEFAULT, upstream.name_of(own)):
        raise InvalidError("proxy_location differs from the one that the session was opened with.")
    _refuse_settings(spec, "browser_session_id")
    agent.proxy_location, agent.browser_profile_id = own, None
    spec.browser_session_id = run.browser_session_id = session.id
    run.trusted_urls = [*run.trusted_urls, *filter(None, [session.home])]
    run.browser_key = session.reuse_key or session.id


def _refuse_settings(spec: RunSpec, field: str) -> None:
    if spec.headed or spec.agent.workflow_definition.browser_settings.timezone_id:
        setting = "headed" if spec.headed else "timezone_id"
        raise InvalidError(f"{setting} can't be used with {field}: that browser is open already.")


def _echo(agent: Agent, given: set[str]) -> dict[str, object]:
    return agent.model_dump(mode="json", include=given - {"browser_profile_id", "proxy_location"})
