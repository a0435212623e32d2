import asyncio
import json
from datetime import datetime, timedelta

import pytest
from sqlmodel import update
from temporalio.service import RPCError

from gofer import verify_webhook
from gofer_common import temporal
from gofer_common.platform import connect
from gofer_common.tables import Schedule, now
from gofer_orchestrator.schedules import alarms
from gofer_orchestrator.schedules.firing import Firings, ScheduleRef
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.stack import Stack, wait_for


class Scheduled:
    def __init__(self, api, site, *more_blocks, **timing):
        site["POST /ping"] = "ok"
        ping = block("http_request", "ping", method="POST", url=f"{site.url}/ping?n={{{{ n }}}}")
        self.api = api
        self.agent = agents.save(api, [ping, *more_blocks], [parameter("n", "integer")])
        self.body = {"timezone": "Europe/Paris", "parameters": {"n": "7"}, **timing}
        made = api.post(f"/v1/agents/{self.agent}/schedules", json=self.body)
        assert made.is_success, made.text
        self.reply = made.json()
        schedule = self.reply["schedule"]
        self.ref = ScheduleRef(schedule["organization_id"], schedule["workflow_schedule_id"])
        self.path = f"/v1/agents/{self.agent}/schedules/{self.ref.schedule_id}"

    def firings(self):
        return self.api.get(f"{self.path}/firings").json()

    def alarm(self, client):
        return client.get_schedule_handle(f"{self.ref.org_id}/{self.ref.schedule_id}")

    async def was_due(self, firings, ago):
        """As if its first firing had been due that long ago, and three alarms rang."""
        due = now().replace(microsecond=0) - ago
        moving = update(Schedule).where(Schedule.id == self.ref.schedule_id)
        await firings.platform.db.execute(moving.values(due_at=due, first_fire_at=due))
        await asyncio.gather(*(firings.fire(self.ref) for _ in range(3)))


@pytest.fixture
async def firings(stack):
    async with connect(stack.settings, "test") as platform:
        yield Firings(platform, await temporal.connect(stack.settings))


def soon(seconds):
    return (now() + timedelta(seconds=seconds)).isoformat()


async def test_temporal_fires_a_run_at_the_time_shown(api, site, firings):
    made = Scheduled(api, site, interval_seconds=300, first_fire_at=soon(3))
    await alarms.reconcile(firings.platform.db, firings.client, False)

    [firing] = wait_for(made.firings, "a firing")

    assert runs.wait(api, firing["run_id"])["status"] == "completed"
    assert [request.query for request in site.received("/ping")] == [{"n": "7"}]
    assert firing["due_at"] == made.reply["next_runs"][0]
    assert api.get(made.path).json()["next_runs"][:4] == made.reply["next_runs"][1:]


async def test_temporal_is_repaired_from_the_row_and_stops_with_the_agent(api, site, firings):
    made = Scheduled(api, site, cron_expression="30 2 * 3,10 0L")  # when the clocks change
    db, alarm = firings.platform.db, made.alarm(firings.client)
    await alarms.reconcile(db, firings.client, False)
    await alarm.delete()
    await alarms.reconcile(db, firings.client, True)
    times = (await alarm.describe()).info.next_action_times
    assert times[:5] == list(map(datetime.fromisoformat, made.reply["next_runs"]))

    api.post(f"/v1/agents/{made.agent}/delete")
    assert api.get("/v1/schedules").json()["total_count"] == 0
    await alarms.reconcile(db, firings.client, False)
    with pytest.raises(RPCError):
        await alarm.describe()


async def test_an_outage_is_made_up_once_and_runs_never_overlap(api, site, firings):
    made = Scheduled(api, site, block("wait", "rest", wait_sec=600), interval_seconds=3600)
    await made.was_due(firings, timedelta(days=3, minutes=10))
    await made.was_due(firings, timedelta(minutes=1))

    skipped, started, missed = made.firings()

    assert [each["outcome"] for each in (skipped, started, missed)] == [
        "skipped",
        "started",
        "missed",
    ]
    assert started["run_id"] in skipped["reason"]
    assert len(api.get(f"/v1/agents/{made.agent}/runs").json()) == 1
    api.post(f"/v1/runs/{started['run_id']}/cancel")


async def test_a_firing_that_cannot_start_says_why(api, site, firings):
    made = Scheduled(api, site, interval_seconds=3600)
    definition = {"parameters": [parameter("other")], "blocks": [block("wait", "w", wait_sec=1)]}
    changed = {"title": "Test", "workflow_definition": definition}
    changed["webhook_callback_url"], site["POST /hook"] = f"{site.url}/hook", "Thanks"
    api.post(f"/v1/agents/{made.agent}", json={"json_definition": changed})
    await made.was_due(firings, timedelta(minutes=1))
    [listed] = api.get("/v1/schedules").json()["schedules"]
    assert listed["last_firing"]["outcome"] == "failed"
    assert "Input other: it is missing" in listed["last_firing"]["reason"]

    [delivery] = wait_for(lambda: api.get("/v1/webhooks/deliveries").json(), "the webhook")
    api.post(f"/v1/webhooks/deliveries/{delivery['delivery_id']}/redeliver")
    secret = api.get("/v1/webhooks/secret").json()["secret"]
    told, again = (verify_webhook(r.body, r.headers, secret) for r in site.received("/hook"))
    assert (told.type, told.failure_reason) == ("schedule.failed", listed["last_firing"]["reason"])
    assert (told.workflow_schedule_id, again) == (listed["workflow_schedule_id"], told)


def test_what_is_refused(stack, api, site):
    made = Scheduled(api, site, run_at=soon(3600))
    for change, status, cause in [
        ({"parameters": {"n": "many"}}, 400, "Input n"),
        ({"timezone": "Europe/Pariss"}, 422, "Europe/Paris?"),
        ({"run_at": soon(5)}, 422, "60 seconds"),
        ({"run_at": "2090-01-01T00:00:00"}, 422, "timezone"),
        ({"interval_seconds": 600}, 422, "exactly one"),
        ({"run_at": None, "interval_seconds": 299}, 422, "300"),
        ({"run_at": None, "interval_seconds": 300}, 422, "stays one-off"),
    ]:
        refused = api.put(made.path, json=made.body | change)
        assert (refused.status_code, cause in refused.text) == (status, True), refused.text
    with stack.client(stack.new_org()) as stranger:
        assert stranger.delete(made.path).status_code == 404
        assert stranger.get("/v1/schedules").json()["schedules"] == []
    assert api.post(f"{made.path}/cancel").json()["next_runs"] == []
    assert api.post(f"{made.path}/enable").status_code == 409


@pytest.mark.slow
def test_the_commands(stack, api):
    agents.save(api, [block("wait", "w", wait_sec=1)], [parameter("n", "integer")])

    def gofer(*arguments):
        done = stack.gofer("schedule", *arguments, env={"GOFER_API_KEY": api.headers["x-api-key"]})
        assert done.returncode == 0, done.stderr
        return done.stdout

    when = ("--cron", "30 2 * * *", "--timezone", "Asia/Tokyo")
    assert gofer("add", "Test", *when, "--name", "nightly", "-i", "n=1").count("02:30 JST") == 5
    assert "disabled" in gofer("disable", "nightly")
    changed = json.loads(gofer("update", "nightly", "--every", "6h", "--json"))
    assert (changed["enabled"], changed["parameters"]) == (False, {"n": "1"})
    assert "every 6h" in gofer("enable", "nightly")
    assert json.loads(gofer("show", "nightly", "--json"))["firings"] == []
    assert "nightly" in gofer("list")
    gofer("delete", "nightly")
    assert json.loads(gofer("list", "--json")) == []


@pytest.mark.slow
def test_a_firing_during_a_crash_runs_once_after_restarts(tmp_path, site):
    with Stack(tmp_path / "home") as stack, stack.client(stack.api_key) as api:
        made = Scheduled(api, site, interval_seconds=300, first_fire_at=soon(8))
        stack.kill()
        due = datetime.fromisoformat(made.reply["next_runs"][0])
        wait_for(lambda: now() > due, "the firing's time")
        stack.start()
        [firing] = wait_for(made.firings, "the firing")
        assert runs.wait(api, firing["run_id"])["status"] == "completed"
        stack.kill()
        stack.start()
        assert api.get(made.path).json()["next_runs"][0] == made.reply["next_runs"][1]
        assert (made.firings(), len(site.received("/ping"))) == ([firing], 1)
