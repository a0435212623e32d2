from datetime import timedelta

import pytest
from sqlmodel import select

from gofer_common.contracts.vault import SecretRef
from gofer_common.errors import NotFoundError
from gofer_common.platform import connect
from gofer_common.tables import Credential, Run, now
from gofer_orchestrator.sweeping import sweep
from gofer_vault.safe import Safe
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.site import Response


async def test_a_sealed_secret_stays_until_no_run_or_rerun_can_need_it(stack, api, site):
    site["/token"] = Response(
        '{"token": "from-a-response"}', 200, {"Content-Type": "application/json"}
    )
    ask = block("http_request", "ask", url=f"{site.url}/token", secret_response_paths=["token"])
    ask["headers"] = {"Authorization": "Bearer written-in-the-agent"}
    use = block(
        "http_request", "use", url=f"{site.url}/use", headers={"X-T": "{{ ask.body.token }}"}
    )
    agent = agents.save(api, [ask, use])
    failed = agents.run(api, agent)["run_id"]

    async with connect(stack.settings, "test") as platform:
        run = await platform.db.first(select(Run).where(Run.id == failed))
        written, token = run.credential_ids

        async def left_after(days):
            await sweep(platform, now() + timedelta(days))
            return set(
                await platform.db.all(select(Credential.id).where(Credential.org_id == run.org_id))
            )

        assert await left_after(90) == {written, token}
        site["/use"] = "ok"
        rerun = runs.wait(api, api.post(f"/v1/runs/{failed}/rerun").json()["run_id"])
        assert rerun["status"] == "completed", rerun["failure_reason"]
        assert site.requests[-1].headers["x-t"] == "from-a-response"
        assert await left_after(1) == {written}
        api.post(f"/v1/agents/{agent}/delete")
        assert await left_after(29) == {written}
        assert await left_after(31) == set()
    with pytest.raises(NotFoundError):
        await Safe(stack.settings).read_all(
            SecretRef(org_id=run.org_id, kind="credential", name=token)
        )


async def test_a_requests_own_secret_stays_for_a_retry(stack, api):
    agent = agents.save(api, [block("code", "c", code="x = 1")])
    body = {"agent_id": agent, "extra_http_headers": {"Authorization": "Bearer of-the-request"}}
    run_id = runs.wait(api, api.post("/v1/run/agents", json=body).json()["run_id"])["run_id"]
    async with connect(stack.settings, "test") as platform:
        await sweep(platform, now() + timedelta(90))
        run = await platform.db.first(select(Run).where(Run.id == run_id))
        [secret] = run.credential_ids
        assert await platform.db.first(select(Credential).where(Credential.id == secret))
