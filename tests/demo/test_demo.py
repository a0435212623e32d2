import json
import re
import signal
import subprocess
import threading
from functools import partial
from types import SimpleNamespace

import httpx
import pytest

from gofer_cli.demo import task
from gofer_cli.demo.portal import Portal
from gofer_cli.demo.show import BUNDLED
from tests.demo.brain import brain
from tests.support.model import stop
from tests.support.stack import GOFER, error_of, wait_for


def last_line(result):
    assert result.returncode == 1, result
    return result.stderr.splitlines()[-1]


def demo_routines(api):
    routines = api.get("/v1/routines", params={"page_size": 100}).json()
    return [each["routine_id"] for each in routines if each["goal"] == task.GOAL]


@pytest.fixture
def allowed(stack):
    """Reads the setting. A test may change it."""

    def read():
        settings = stack.operator("GET", "/operator/config")
        return [(s["source"], s["value"]) for s in settings if s["name"] == "GOFER_ALLOW_HOSTS"]

    yield read
    for value in (None, stack.env["GOFER_ALLOW_HOSTS"]):  # written anew, so that it is the newest
        change = {"source": "environment", "values": {"GOFER_ALLOW_HOSTS": value}}
        stack.operator("PUT", "/operator/config", change)


@pytest.fixture
def stalled(stack, as_tenant, model):
    """Starts a live demo, and returns it once it is waiting for the model."""
    release, started = threading.Event(), []
    model.brain = lambda view: release.wait(60) and stop("Released.")

    def start():
        process = subprocess.Popen(
            [GOFER, "demo", "--live"],
            env=stack.environment(as_tenant),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        wait_for(lambda: model.views, "the first model call")
        return process

    yield start
    release.set()
    for process in started:
        process.kill()
        process.wait()


def test_the_demo_passes_with_no_model_and_leaves_only_its_run_and_routine(
    gofer, api, stack, allowed
):
    stack.configure(GOFER_ALLOW_HOSTS=None)
    outputs = []
    for _ in range(2):
        result = gofer("demo")
        assert result.returncode == 0, result.stderr
        assert "This was a replay" in result.stdout
        assert "gofer demo --live" in result.stdout
        run = api.get("/v1/runs/" + re.search(r"tsk_\d+", result.stderr)[0]).json()
        assert (run["mode"], run["usage"]["model_calls"]) == ("replay", 0)
        assert run["downloaded_files"][0]["filename"] == f"{run['output']['number']}.pdf"
        outputs.append(run["output"])
    assert outputs[0] != outputs[1]
    assert demo_routines(api) == [run["routine_id"]]
    assert (api.get("/v1/credentials").json(), allowed()) == ([], [])


def test_a_replay_that_fetches_the_wrong_invoice_is_caught(gofer, tmp_path):
    (tmp_path / "oldest.json").write_text(BUNDLED.read_text().replace('"max"', '"min"'))
    result = gofer("demo", "--routine", tmp_path / "oldest.json")
    assert last_line(result).startswith("error: The demo's result is wrong: the output is")
    assert "Checked" not in result.stdout


@pytest.mark.parametrize("fault", [None, "output", "served", "saved files", "model calls"])
def test_each_part_of_the_result_is_checked(fault):
    with Portal() as portal:
        newest = portal.newest
    portal.served = [newest] * (1 + (fault == "served"))
    total = (newest.total_cents + (fault == "output")) / 100
    run = SimpleNamespace(
        output={"number": newest.number, "date": str(newest.issued), "total": total},
        mode="replay",
        usage=SimpleNamespace(model_calls=int(fault == "model calls")),
    )
    pdf = newest.pdf[:-1] if fault == "saved files" else newest.pdf
    found = task.differences(portal, run, [pdf], replay=True)
    assert [fault in each for each in found] == ([True] if fault else [])


def test_the_portal_gives_nothing_without_its_password():
    with Portal() as portal, httpx.Client(base_url=portal.url, trust_env=False) as visitor:
        pdf, login = f"/invoices/{portal.newest.number}/pdf", {"username": portal.username}
        assert visitor.post("/sign-in", data=login | {"password": "guess"}).status_code == 403
        assert visitor.get(pdf).headers["location"] == "/sign-in"
        visitor.post("/sign-in", data=login | {"password": portal.password})
        assert visitor.get(pdf).content == portal.newest.pdf


@pytest.mark.slow
def test_a_recording_is_the_learned_routine_and_replays(gofer, api, model, tmp_path):
    model.brain = brain
    recorded = gofer("demo", "--record", tmp_path / "new.json")
    assert recorded.returncode == 0, recorded.stderr
    [learned] = demo_routines(api)
    written = json.loads((tmp_path / "new.json").read_text())
    assert written == api.get(f"/v1/routines/{learned}").json()
    model.reset()
    assert gofer("demo", "--routine", tmp_path / "new.json").returncode == 0
    assert not model.views


@pytest.mark.slow
def test_a_partial_routine_does_not_replace_the_recording(gofer, model, tmp_path):
    model.brain = partial(brain, row_from="page")
    (tmp_path / "old.json").write_text("old")
    assert "is partial" in last_line(gofer("demo", "--record", tmp_path / "old.json"))
    assert (tmp_path / "old.json").read_text() == "old"


def test_a_live_demo_with_no_model_says_how_to_set_one(gofer):
    assert "No model is set. Export" in last_line(gofer("demo", "--live"))


def test_a_remote_gofer_is_refused(gofer, site):
    assert "needs the local stack" in error_of(gofer("demo", GOFER_BASE_URL=site.url))
    assert not site.requests


@pytest.mark.parametrize(
    ("source", "stopped_by"), [("saved", signal.SIGINT), ("environment", signal.SIGTERM)]
)
def test_an_interrupted_demo_restores_the_allowed_hosts(
    stack, api, allowed, stalled, source, stopped_by
):
    own = "wiki.test, db.test:8080"
    change = {"source": source, "values": {"GOFER_ALLOW_HOSTS": own}}
    stack.operator("PUT", "/operator/config", change)
    demo = stalled()
    assert re.fullmatch(rf"{own},127\.0\.0\.1:\d+", allowed()[0][1])
    demo.send_signal(stopped_by)
    assert demo.wait(60) == 1
    assert (allowed(), api.get("/v1/credentials").json()) == ([(source, own)], [])


@pytest.mark.slow
def test_the_next_demo_clears_up_after_a_killed_one(gofer, api, stack, allowed, stalled):
    stack.configure(GOFER_ALLOW_HOSTS="wiki.test")
    stalled().kill()
    assert gofer("demo").returncode == 0
    assert (allowed(), api.get("/v1/credentials").json()) == ([("saved", "wiki.test")], [])
