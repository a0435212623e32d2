"""One record of each kind that a route can name."""

from dataclasses import dataclass

from sqlmodel import update

from gofer_common.tables import BrowserSession, Run, WebhookAttempt
from tests.api.seeding import NOTHING, agent_file, login, routine, step
from tests.support import agents


@dataclass
class Records:
    ids: dict  # by the name of the path's parameter
    bodies: dict  # one that is accepted, by "path" or "method path"
    run: Run
    watched: Run  # running, in the browser session
    upload: str


async def one_of_each(api, seed, url):
    """`url` is of a server that the test started."""
    agent_id = agents.save(api, [NOTHING], tags=["env:prod", "team:ops", "tier:1"])
    run = await seed.run("failed", webhook_url=f"{url}/200", agent_id=agent_id)
    ids = {
        "run_id": run.id,
        "block_run_id": (await seed.block(run)).id,
        "pause_id": (await seed.pause(run, kind="unknown_action")).id,
        "artifact_id": (await seed.artifact(run, "download", "a.pdf")).id,
        "credential_id": api.post("/v1/credentials", json=login()).json()["credential_id"],
        "folder_id": api.post("/v1/folders", json={"title": "Mine"}).json()["folder_id"],
        "agent_id": agent_id,
        "key": "env",
    }
    once = {"timezone": "UTC", "run_at": "2090-01-01T00:00:00Z"}
    schedule = api.post(f"/v1/agents/{agent_id}/schedules", json=once).json()["schedule"]
    ids["schedule_id"] = schedule["workflow_schedule_id"]
    connection = {"vault_type": "1password", "token": "ops_unused"}
    ids["vault_id"] = api.post("/v1/vaults", json=connection).json()["vault_id"]
    session = {"browser_session_id": api.post("/v1/browser_sessions").json()["browser_session_id"]}
    profile = api.post("/v1/browser_profiles", json={"name": "Mine", **session}).json()
    ids |= session | {"profile_id": profile["browser_profile_id"]}
    api.post("/v1/routines", json=routine(step("/later")))
    ids["routine_id"] = api.post("/v1/routines", json=routine(step("/last"))).json()["routine_id"]
    script = {"files": [{"path": "main.py", "content": "cGFzcw=="}]}
    ids["script_id"] = api.post("/v1/scripts", json=script).json()["script_id"]
    ids["member_id"] = api.post("/v1/members", json={"email": f"{run.id}@a.test"}).json()["member"][
        "member_id"
    ]
    ids["api_key_id"] = api.post("/v1/api_keys", json={"name": "Mine"}).json()["api_key_id"]
    ids |= {
        "conversation_id": api.post("/v1/copilot/conversations", json={}).json()["conversation_id"]
    }
    await seed.pause(run)
    upload = api.post("/v1/upload_file", files={"file": ("a.txt", b"a")}).json()["s3_uri"]
    ids["upload_id"] = upload.rpartition("/")[2]
    own = {
        "display_name": "Mine",
        "provider": "ollama",
        "model_name": "m",
        "api_base": url,
    }
    ids["custom_llm_id"] = api.post("/v1/custom-llms", json={"config": own}).json()["custom_llm"][
        "id"
    ]
    watched = await seed.run("running")
    await seed.platform.db.execute(
        update(BrowserSession)
        .where(BrowserSession.id == ids["browser_session_id"])
        .values(run_id=watched.id)
    )
    delivery = await seed.row(WebhookAttempt, run, url=f"{url}/200")
    ids["delivery_id"] = delivery.id
    api.post(
        f"/v1/runs/{run.id}/tags", json={"tags": [{"key": "env", "value": "prod"}]}
    ).raise_for_status()
    bodies = {
        "/v1/browser_sessions/{browser_session_id}/act": {
            "observation_id": "old",
            "actions": [{"do": "back"}],
        },
        "/v1/custom-llms/{custom_llm_id}": {"config": own},
        "/v1/credentials/{credential_id}/update": login(),
        "/v1/agents/{agent_id}": {"json_definition": agent_file()},
        "/v1/runs/{run_id}/pauses/{pause_id}": {"answer": "no"},
        "/v1/tag-values/{key}": {"value": "ops"},
        "patch /v1/tag-values/{key}": {"value": "ops", "color": "blue"},
        "/v1/agents/{agent_id}/schedules": once,
        "/v1/agents/{agent_id}/schedules/{schedule_id}": once,
        "/v1/tag-values/{key}/rename": {"value": "prod", "new_value": "live"},
        "/v1/browser_sessions/{browser_session_id}": {"generate_browser_profile": False},
        "/v1/browser_sessions/{browser_session_id}/extend": {"additional_minutes": 1},
        "/v1/browser_sessions/{browser_session_id}/teaching": {"goal": "Look"},
        "/v1/scripts/{script_id}/deploy": script,
        "/v1/members/{member_id}": {"role": "viewer"},
        "/v1/copilot/conversations/{conversation_id}/messages": {"text": "Hello"},
    }
    return Records(ids, bodies, run, watched, upload)
