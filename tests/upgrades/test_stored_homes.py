"""Each home that an earlier version stored opens, and finishes its work. So does a new backup."""

import hashlib
import hmac
import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from gofer_cli.backups import archive
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.desk import answer, open_pause, open_pauses
from tests.support.stack import Stack, error_of, wait_for
from tests.upgrades.make_home import HOMES
from tests.upgrades.shop import PASSWORD, Shop


@pytest.fixture
def shop():
    with Shop() as shop:
        yield shop


@contextmanager
def restored(file, home, *options):
    """With no model, so that only routines can do the work."""
    stack = Stack(home)
    result = stack.gofer("restore", file, *options)
    assert result.returncode == 0, result.stderr
    with stack, stack.client(stack.api_key) as api:
        yield stack, api, result.stdout.split()


@pytest.fixture(scope="module", params=sorted(HOMES.glob("*.zip")), ids=lambda file: file.stem)
def stored(request, tmp_path_factory):
    facts = json.loads(request.param.with_suffix(".json").read_text())
    home = tmp_path_factory.mktemp("stored") / "home"
    with restored(request.param, home, "--resume") as (stack, api, _):
        yield SimpleNamespace(stack=stack, api=api, **facts)


def test_its_runs_finish_and_send_nothing_again(stored, shop):
    stack, api = stored.stack, stored.api
    assert api.get("/v1/quotas").json()["used"]["storage_mb"] == pytest.approx(stored.storage_mb)
    answer(api, stored.paused_run, open_pause(api, stored.paused_run), "yes")
    result = runs.wait(api, stored.paused_run)
    assert (result["status"], shop.desk.orders) == ("completed", ["last"]), result
    [hook] = wait_for(lambda: shop.announced(stored.paused_run), "the webhook")
    signature = hmac.new(stack.api_key.encode(), hook.body, hashlib.sha256).hexdigest()
    assert hook.headers["x-skyvern-signature"] == signature

    stack.set_quotas("default", concurrent_runs=5)
    assert runs.wait(api, stored.queued_run)["status"] == "completed"
    assert shop.desk.orders == ["last", "queued"]


def test_its_files_credential_routines_profile_and_schedule_work(stored, shop):
    api, portal = stored.api, shop.portal
    stored.stack.set_quotas("default", concurrent_runs=5)
    [bill] = runs.wait(api, stored.finished_run)["downloaded_files"]
    assert api.get(bill["url"]).content == b"%PDF ada"

    again = agents.complete(api, stored.bills_agent, login=stored.credential)
    assert (again["mode"], portal.tries) == ("replay", [("ada", PASSWORD)])

    portal.sessions = stored.portal_sessions
    portal.site.requests.clear()
    look = [block("goto_url", "look", url=f"{portal.site.url}/bills")]
    agents.complete(api, agents.save(api, look, browser_profile_id=stored.profile))
    assert [request.path for request in portal.site.requests] == ["/bills"]

    schedule = api.get(f"/v1/agents/{stored.bills_agent}/schedules/{stored.schedule}").json()
    assert schedule["schedule"]["enabled"]
    assert schedule["next_runs"]


def test_a_backup_of_it_is_private_and_whole(stored, tmp_path):
    file = tmp_path / "backup.zip"
    assert "every password and key, unencrypted" in stored.stack.gofer("backup", file).stderr
    assert file.stat().st_mode & 0o777 == 0o600
    with archive.reading(file, None) as backup:
        assert PASSWORD.encode() in backup.read("secrets.json")
        assert stored.paused_run.encode() in backup.read("tables/journal.csv")
        assert b"%PDF ada" in map(backup.read, backup.sizes("objects/"))


@pytest.mark.slow
def test_what_went_on_after_a_backup_is_not_sent_again(stored, shop, tmp_path):
    stack, api, desk, file = stored.stack, stored.api, shop.desk, tmp_path / "backup.zip"
    stack.set_quotas("default", concurrent_runs=5)
    went_on, stayed = (agents.start(api, stored.orders_agent, items=[n, "last"]) for n in "ab")
    approvals = {run_id: open_pause(api, run_id) for run_id in (went_on, stayed)}
    stack.set_quotas("default", concurrent_runs=0)
    queued = agents.start(api, stored.orders_agent, items=["c"])
    assert stack.gofer("backup", file).returncode == 0
    stack.set_quotas("default", concurrent_runs=5)
    answer(api, went_on, approvals[went_on], "yes")
    assert {runs.wait(api, run_id)["status"] for run_id in (went_on, queued)} == {"completed"}
    assert "already running" in error_of(stack.gofer("restore", file, "--replace"))
    sent = [*desk.orders]

    with restored(file, tmp_path / "home") as (_, api, held):
        assert {went_on, stayed, queued, stored.schedule} <= {*held}
        for run_id, approval in approvals.items():  # which alone lets neither go on
            answer(api, run_id, approval, "yes")
        for run_id, word in ((went_on, "yes"), (queued, "yes"), (stayed, "no")):
            [question] = open_pauses(api, run_id)
            assert "Did this run send anything after" in question["question"]
            answer(api, run_id, question, word)
        ended = [runs.wait(api, run_id)["status"] for run_id in (went_on, queued, stayed)]
        assert ended == ["canceled", "canceled", "completed"]
        assert desk.orders == [*sent, "last"]
        schedule = api.get(f"/v1/agents/{stored.bills_agent}/schedules/{stored.schedule}").json()
        assert (schedule["schedule"]["enabled"], schedule["next_runs"]) == (False, [])
