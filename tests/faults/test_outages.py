"""Vault is sealed, the model is away, the disk is full, or a webhook's workflow is lost."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import timedelta

import httpx
import pytest
from sqlmodel import select, update

from gofer_cli.stack.servers.base import call
from gofer_common import temporal
from gofer_common.contracts import browser
from gofer_common.ids import new_id
from gofer_common.platform import connect
from gofer_common.tables import Firing, Organization, Run, Schedule, now
from gofer_orchestrator import announcing, reconciler, sessions
from gofer_orchestrator.schedules.firing import Firings, ScheduleRef
from tests.faults.customers import truth_about
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.model import ScriptedModel
from tests.support.portal import Portal
from tests.support.site import Response
from tests.support.stack import Stack, wait_for


@pytest.fixture
def hooks(new_site):
    site = new_site()
    site["POST /hook"] = "ok"
    site.hook = f"{site.url}/hook"
    site.told = lambda: [json.loads(request.body) for request in site.received("/hook")]
    return site


@contextmanager
def sealed(stack):
    key = json.loads((stack.home / "vault-key.json").read_text())
    port = stack.running.servers["vault"]["port"]
    assert call(port, "PUT", "/v1/sys/seal", None, {"X-Vault-Token": key["token"]})[0] == 204
    try:
        yield
    finally:
        assert call(port, "PUT", "/v1/sys/unseal", {"key": key["unseal_key"]})[0] == 200


@pytest.mark.slow
def test_runs_and_webhooks_wait_for_a_sealed_vault(stack, api, site, hooks, model):
    portal = Portal(site, ada="correct horse")
    model.brain, login = portal.brain, portal.credential(api, "ada")
    inputs = [parameter("login", "credential_id")]
    signing_in = agents.save(api, [portal.login()], inputs, webhook_callback_url=hooks.hook)
    fetch = block("http_request", "get", url=f"{site.url}/login")
    fetching = agents.save(api, [fetch], webhook_callback_url=hooks.hook)
    with sealed(stack):
        secret = {"username": "bob", "password": "another"}
        body = {"name": "bob", "credential_type": "password", "credential": secret}
        refused = api.post("/v1/credentials", json=body)
        assert (refused.status_code, "sealed" in refused.text) == (503, True)
        waiting = agents.start(api, signing_in, login=login)
        agents.complete(api, fetching)
        wait_for(lambda: "sealed" in api.get("/v1/webhooks/deliveries").text, "an attempt")
        assert not api.get(f"/v1/runs/{waiting}").json()["finished_at"]
        assert (portal.tries, hooks.told()) == ([], [])
    assert runs.wait(api, waiting)["status"] == "completed"
    assert portal.tries == [("ada", "correct horse")]
    wait_for(lambda: len(hooks.told()) == 2, "both webhooks")
    assert [each["name"] for each in api.get("/v1/credentials").json()] == ["ada"]


@pytest.mark.slow
def test_parallel_items_keep_a_sign_in_from_while_vault_was_sealed(stack, api, desk, model):
    model.brain = desk.brain
    each = block("for_loop", "each", loop_variable_reference="items", loop_blocks=[desk.order()])
    blocks = [desk.enter(), each | {"max_parallel": 2}]
    agent = agents.save(api, blocks, [parameter("items", "json")])
    with sealed(stack):
        run_id = agents.start(api, agent, items=["a", "b"])
        wait_for(lambda: desk.site.received("/", "GET"), "the first page")
        time.sleep(3)  # the length of the outage
    assert (runs.wait(api, run_id)["status"], sorted(desk.orders)) == ("completed", ["a", "b"])


@pytest.mark.slow
def test_a_model_outage_spares_replays_and_a_rerun_sends_only_the_rest(stack, api, desk, hooks):
    model = ScriptedModel()
    model.brain, routes = desk.tracing_brain, model._site.routes
    working = dict(routes)
    stack.configure(GOFER_MODEL="scripted", GOFER_MODEL_BASE_URL=model.url)
    try:
        known = agents.save(api, [desk.enter(), desk.order("{{ item }}")], [parameter("item")])
        agents.complete(api, known, item="learned")
        routes.update(dict.fromkeys(working, Response("Overloaded", 503)))
        assert agents.complete(api, known, item="replayed")["mode"] == "replay"
        new = desk.order("live") | {"navigation_goal": "Please get the item <live>"}
        blocks = [desk.enter(), desk.note("note", "before"), new]
        failed = agents.run(api, agents.save(api, blocks, webhook_callback_url=hooks.hook))
        assert (failed["status"], failed["failure_category"]) == ("failed", "model")
        assert wait_for(hooks.told, "the webhook")[0]["status"] == "failed"
        routes.update(working)
        again = api.post(f"/v1/runs/{failed['run_id']}/rerun").json()["run_id"]
        assert runs.wait(api, again)["status"] == "completed"
    finally:
        stack.configure(GOFER_MODEL=None, GOFER_MODEL_BASE_URL=None)
        model.close()
    assert (desk.orders, desk.notes) == (["learned", "replayed", "live"], ["before"])


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", disk]
    if subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("This user may not mount a tmpfs.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk):
    assert disk.is_mount()
    with (disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
        while True:
            ballast.write(bytes(2**20))
    assert os.statvfs(disk).f_bavail == 0
    yield
    (disk / "ballast").unlink()


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_full_disk_loses_no_accepted_run(small_disk, desk, hooks, model_server):
    model_server.reset()
    model_server.brain = desk.tracing_brain
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with Stack(small_disk, env) as stack, stack.client(stack.api_key) as api:
        blocks = [desk.enter(), desk.order("{{ item }}"), desk.note("note", "{{ item }}")]
        agent = agents.save(api, blocks, [parameter("item")], webhook_callback_url=hooks.hook)
        accepted = {agents.complete(api, agent, item="before")["run_id"]: "before"}
        with filled(small_disk):
            upload = api.post("/v1/upload_file", files={"file": ("a.txt", b"a" * 2**20)})
            assert upload.status_code == 503, upload.text
            for item in (f"full{n}" for n in range(500)):
                body = {"agent_id": agent, "parameters": {"item": item}}
                with suppress(httpx.TransportError):  # the stack stops if a server keeps dying
                    if (reply := api.post("/v1/run/agents", json=body)).is_success:
                        accepted[reply.json()["run_id"]] = item
                        continue
                    assert reply.status_code == 503, reply.text
                break
            else:
                pytest.fail("The database never ran out of room.")

        def is_over(run_id):
            if stack.process.poll() is not None:
                stack.start()
            with suppress(httpx.HTTPError):
                run = api.get(f"/v1/runs/{run_id}").raise_for_status().json()
                for pause in run["pauses"]:
                    answer(api, run_id, pause, truth_about(desk, pause, accepted[run_id]))
                return run["finished_at"] and run["status"]

        ended = [wait_for(lambda each=each: is_over(each), each, 240) for each in accepted]
        assert set(ended) == {"completed"}
        accepted[agents.complete(api, agent, item="after")["run_id"]] = "after"
        wait_for(lambda: {hook["run_id"] for hook in hooks.told()} >= {*accepted}, "webhooks", 120)
    assert sorted(desk.orders) == sorted(desk.notes) == sorted(accepted.values())


@pytest.mark.slow
async def test_a_browser_that_was_opened_just_before_a_crash_gets_its_state(
    stack, api, desk, model
):
    model.brain = desk.brain
    blocks = [desk.enter(), block("human_interaction", "ask"), desk.order("a")]
    pause = open_pause(api, run_id := agents.start(api, agents.save(api, blocks)))
    async with connect(stack.settings, "test") as platform:
        run = await platform.db.first(select(Run).where(Run.id == run_id))
        lane = temporal.workflow_id(run.org_id, run.id)
        await sessions.close_lane(platform, run.org_id, lane)
        ids = {"org_id": run.org_id, "run_id": run.id, "session_id": new_id("pbs")}
        await platform.bus.call(browser.OPEN, browser.OpenSession(**ids, lane=lane))
    answer(api, run_id, pause, "yes")
    assert (runs.wait(api, run_id)["status"], desk.orders) == ("completed", ["a"])


async def test_a_run_that_the_reconciler_ends_gets_its_webhook(stack, api, hooks):
    agent = agents.save(api, [block("human_interaction", "ask")], webhook_callback_url=hooks.hook)
    open_pause(api, run_id := agents.start(api, agent))
    async with connect(stack.settings, "test") as platform:
        client = await temporal.connect(stack.settings)
        mine = select(Run).where(Run.id == run_id)
        run = await platform.db.first(mine)
        await client.get_workflow_handle(temporal.workflow_id(run.org_id, run.id)).terminate()
        await reconciler._reconcile(platform, client, run)
        await reconcile_soon(platform, client, Run, run.org_id)
    [hook] = wait_for(hooks.told, "the webhook")
    assert (hook["run_id"], hook["status"]) == (run_id, "failed")


async def test_a_crash_after_a_failed_firing_keeps_its_webhook(stack, api, hooks, monkeypatch):
    agent = agents.save(api, [block("wait", "wait", wait_sec=1)], webhook_callback_url=hooks.hook)
    timing = {"cron_expression": "0 7 1 1 *", "timezone": "UTC"}
    made = api.post(f"/v1/agents/{agent}/schedules", json=timing).json()["schedule"]
    ref = ScheduleRef(made["organization_id"], made["workflow_schedule_id"])
    async with connect(stack.settings, "test") as platform:
        client, db = await temporal.connect(stack.settings), platform.db
        full = update(Organization).where(Organization.id == ref.org_id)
        await db.execute(full.values(quotas={"concurrent_runs": 0, "queued_runs": 0}))
        await db.execute(
            update(Schedule).where(Schedule.id == ref.schedule_id).values(due_at=now())
        )
        with monkeypatch.context() as crash, pytest.raises(TypeError):
            crash.setattr(announcing, "of_firing", None)
            await Firings(platform, client).fire(ref)
        await reconcile_soon(platform, client, Firing, ref.org_id)
    [hook] = wait_for(hooks.told, "the webhook")
    assert (hook["type"], hook["workflow_schedule_id"]) == ("schedule.failed", ref.schedule_id)


async def reconcile_soon(platform, client, table, org_id):
    """As the reconciler would some seconds later."""
    earlier = table.webhook_due_at - timedelta(minutes=1)
    await platform.db.execute(
        update(table).where(table.org_id == org_id).values(webhook_due_at=earlier)
    )
    await announcing.reconcile(platform.db, client)
