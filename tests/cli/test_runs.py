import json
import subprocess

import pytest

from tests.support import agents, runs
from tests.support.agents import block
from tests.support.site import Response
from tests.support.stack import GOFER, wait_for

ASK = block("human_interaction", "ask", instructions="Pay \x1b[2J it?", positive_descriptor="Pay")


def test_a_pause_prints_a_command_that_answers_it(stack, api, anonymous, gofer, tmp_path):
    with subprocess.Popen(
        [GOFER, "agent", "run", agents.save(api, [ASK]), "--json"],
        env=stack.environment({"GOFER_API_KEY": api.headers["x-api-key"]}),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            next(line for line in process.stderr if "waits for an answer" in line)
            question, link, yes = (next(process.stderr).split() for _ in range(3))
            assert " ".join(question) == r"Pay \u001b[2J it?"
            assert anonymous.get(link[-1]).status_code == 200
            assert yes[:4] == ["Pay:", "gofer", "runs", "approve"]
            assert gofer(*yes[2:], "--comment", "Fine").returncode == 0
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()

    assert process.returncode == 0
    assert json.loads(output)["output"]["ask_output"]["comment"] == "Fine"
    again = gofer(*yes[2:])
    assert (again.returncode, "already been answered: Pay" in again.stderr) == (3, True)


@pytest.mark.slow
def test_runs_are_listed_shown_rejected_and_canceled(api, gofer):
    agent_id = agents.save(api, [ASK])
    first = gofer("agent", "run", agent_id, "--no-wait").stdout.strip()
    second, third = agents.start(api, agent_id), agents.start(api, agent_id)
    wait_for(lambda: len(api.get("/v1/runs?status=paused").json()) == 3, "the questions")

    listed = gofer("runs", "list", "--agent", "Test", "--status", "paused", "--limit", 2, "--json")
    assert [run["run_id"] for run in json.loads(listed.stdout)] == [third, second]
    assert f"gofer runs reject {first}" in gofer("runs", "show", first).stdout

    assert json.loads(gofer("runs", "reject", first, "--json").stdout)["answer"] == "no"
    watched = gofer("runs", "watch", first)
    assert (watched.returncode, "✗ ask terminated" in watched.stderr) == (1, True)

    canceled = gofer("runs", "cancel", first, second, third)
    assert (canceled.returncode, canceled.stdout.split()) == (3, [second, third])
    assert first in canceled.stderr
    assert {runs.wait(api, run_id)["status"] for run_id in (second, third)} == {"canceled"}


async def test_an_answer_goes_only_to_the_question_that_was_meant(api, gofer, seed):
    run = await seed.run("running")
    first, second = [await seed.pause(run, kind="unknown_action") for _ in range(2)]

    assert gofer("runs", "approve", run.id, "--pause", first.id).returncode == 3
    assert gofer("runs", "resolve", run.id).returncode == 2
    unclear = gofer("runs", "resolve", run.id, "--happened")
    assert (unclear.returncode, second.id in unclear.stderr) == (3, True)
    gofer("runs", "resolve", run.id, "--did-not-happen", "--pause", second.id)
    gofer("runs", "resolve", run.id, "--happened")

    assert [p["answer"] for p in api.get(f"/v1/runs/{run.id}/pauses").json()] == ["yes", "no"]


def test_a_failed_item_is_shown_and_rerun_and_then_all_is_retried(api, gofer, site):
    site["/a"] = Response("{}")
    fetch = block("http_request", "fetch", url=site.url + "/{{ current_value }}")
    loop = block("for_loop", "each", loop_variable_reference="pages", loop_blocks=[fetch])
    agent_id = agents.save(api, [loop], [agents.parameter("pages", "json")])
    failed = agents.run(api, agent_id, pages=["a", "b"])["run_id"]
    shown = gofer("runs", "show", failed).stdout
    assert ("  ✗ fetch[1] failed" in shown, "fetch[0]" in shown) == (True, False)
    site["/b"] = Response("{}")

    rerun = gofer("runs", "rerun", failed, "--json")
    retry = gofer("runs", "retry", json.loads(rerun.stdout)["run_id"])

    assert (rerun.returncode, retry.returncode) == (0, 0)
    assert [request.path for request in site.requests] == ["/a", "/b", "/b", "/a", "/b"]
