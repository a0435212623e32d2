"""Approvals, cancellation and the time limit."""

from datetime import timedelta

import pytest
from sqlmodel import update

from gofer_common import temporal
from gofer_common.platform import connect
from gofer_common.tables import Run, now
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.stack import wait_for


def gated(api, desk, **fields):
    ask = block("human_interaction", "ask", instructions="Send it?", **fields)
    blocks = [ask, desk.note("send", "{{ ask_output.outcome }}"), desk.note("last", "last")]
    return agents.start(api, agents.save(api, blocks, finally_block_label="last"))


@pytest.mark.parametrize(
    ("word", "status", "notes"),
    [("yes", "completed", ["approved", "last"]), ("no", "terminated", ["last"])],
)
def test_only_an_approval_lets_the_run_pass(api, desk, word, status, notes):
    run_id = gated(api, desk, continue_on_failure=True)
    pause = open_pause(api, run_id)
    assert (pause["question"], desk.notes) == ("Send it?", [])
    answer(api, run_id, pause, word, comment="Checked")
    result = runs.wait(api, run_id)
    assert (result["status"], desk.notes) == (status, notes)
    assert result["output"]["ask_output"]["comment"] == "Checked"


@pytest.mark.parametrize(
    ("fields", "status", "notes"),
    [
        ({"continue_on_failure": True}, "timed_out", ["last"]),
        ({"on_timeout": "continue"}, "completed", ["timed_out", "last"]),
    ],
)
def test_a_time_out_stops_unless_the_agent_says_otherwise(api, desk, fields, status, notes):
    result = runs.wait(api, gated(api, desk, timeout_seconds=1, **fields))
    assert (result["status"], desk.notes) == (status, notes)
    assert result["output"]["ask_output"]["success"] is False


def test_each_parallel_item_has_its_own_approval(api, desk):
    body = [
        block("human_interaction", "ask", instructions="{{ current_value }}"),
        desk.note("say", "{{ current_value }}"),
    ]
    each = block(
        "for_loop",
        "each",
        loop_variable_reference="items",
        loop_blocks=body,
        max_parallel=2,
        next_loop_on_failure=True,
    )
    run_id = agents.start(
        api, agents.save(api, [each], [parameter("items", "json")]), items=["no", "yes"]
    )
    wait_for(lambda: len(api.get(f"/v1/runs/{run_id}").json()["pauses"]) == 2, "both questions")
    for pause in api.get(f"/v1/runs/{run_id}").json()["pauses"]:
        answer(api, run_id, pause, pause["question"])
    assert (runs.wait(api, run_id)["status"], desk.notes) == ("completed", ["yes"])


@pytest.mark.parametrize("inside", ["the run", "a parallel item", "a triggered run"])
def test_cancel_ends_a_wait_and_skips_finally(api, desk, inside):
    waits = [
        desk.note("first", "first"),
        block("wait", "idle", wait_sec=600),
        desk.note("late", "late"),
    ]
    if inside == "a parallel item":
        waits = [
            block(
                "for_loop",
                "each",
                loop_variable_reference="{{ [1] }}",
                loop_blocks=waits,
                max_parallel=2,
            )
        ]
    if inside == "a triggered run":
        child = agents.save(api, waits)
        waits = [block("workflow_trigger", "call", workflow_permanent_id=child)]
    run_id = agents.start(
        api, agents.save(api, [*waits, desk.note("last", "last")], finally_block_label="last")
    )
    wait_for(lambda: desk.notes, "the first block")
    api.post(f"/v1/runs/{run_id}/cancel")
    assert runs.wait(api, run_id)["status"] == "canceled"
    if inside == "a triggered run":
        (child_run,) = api.get(f"/v1/agents/{child}/runs").json()
        assert runs.wait(api, child_run["workflow_run_id"])["status"] == "canceled"
    assert desk.notes == ["first"]


async def test_a_run_past_its_deadline_times_out_and_finally_still_runs(api, desk, stack):
    blocks = [
        desk.note("first", "first"),
        block("wait", "idle", wait_sec=600),
        desk.note("last", "last"),
    ]
    run_id = agents.start(api, agents.save(api, blocks, finally_block_label="last"))
    wait_for(lambda: len(api.get(f"/v1/runs/{run_id}/timeline").json()) == 2, "the wait")
    async with connect(stack.settings, "tests") as platform:
        overdue = update(Run).where(Run.id == run_id).values(deadline=now() - timedelta(seconds=1))
        org_id = (await platform.db.execute(overdue.returning(Run.org_id))).scalar_one()
        await temporal.wake(
            await temporal.connect(stack.settings), temporal.workflow_id(org_id, run_id)
        )
    result = runs.wait(api, run_id)
    assert (result["status"], result["failure_category"]) == ("timed_out", "time_limit")
    assert desk.notes == ["first", "last"]


def test_a_rejection_in_a_loop_is_not_passed_over(api, desk):
    ask = block("human_interaction", "ask", continue_on_failure=True)
    each = block("for_loop", "each", loop_variable_reference="[1]", loop_blocks=[ask])
    blocks = [each | {"continue_on_failure": True}, desk.note("pay", "pay")]
    run_id = agents.start(api, agents.save(api, blocks))
    answer(api, run_id, open_pause(api, run_id), "no")
    assert (runs.wait(api, run_id)["status"], desk.notes) == ("terminated", [])
