"""A run in flight must survive an upgrade, so today's workflows replay recorded histories.

Record another with RECORD_HISTORIES=<name> when the workflows gain a step. Keep the old ones.
"""

import os
import re
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from gofer_common import temporal
from gofer_orchestrator.workflow import ItemWorkflow, RunWorkflow
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.desk import answer, open_pause
from tests.support.stack import wait_for

RECORDED = Path(__file__).with_name("histories")


async def replay(history):
    workflows = [RunWorkflow, ItemWorkflow]
    replayer = Replayer(workflows=workflows, workflow_runner=UnsandboxedWorkflowRunner())
    assert (await replayer.replay_workflow(history)).replay_failure is None


@pytest.mark.parametrize("path", sorted(RECORDED.glob("*.json")), ids=lambda path: path.stem)
async def test_a_recorded_history_replays(path):
    text = path.read_text()
    await replay(WorkflowHistory.from_json(re.search(r'"workflowId": ?"(.*?)"', text)[1], text))


async def test_a_run_with_every_kind_of_step_replays(api, site, desk, stack):
    site["POST /hook"] = "ok"
    desk.broken = {"x"}
    body = [desk.note("say", "{{ current_value }}")]
    blocks = [
        block(
            "for_loop", "each", loop_variable_reference="[1, 2]", loop_blocks=body, max_parallel=2
        ),
        block("human_interaction", "ask"),
        desk.check("check", "x"),
        block("wait", "last", wait_sec=0.1),
    ]
    agent = agents.save(
        api,
        blocks,
        finally_block_label="last",
        retry_policy={"retry_on": [{"status": "failed"}]},
        webhook_callback_url=f"{site.url}/hook",
    )
    run_id = agents.start(api, agent)
    answer(api, run_id, open_pause(api, run_id), "yes")
    assert runs.wait(api, run_id)["attempt"] == 2
    wait_for(lambda: site.received("/hook"), "the webhook")

    client = await temporal.connect(stack.settings)
    own = temporal.workflow_id(api.get(f"/v1/agents/{agent}").json()["organization_id"], run_id)
    for kind, workflow_id in (("run", own), ("item", f"{own}/each.0")):
        handle = client.get_workflow_handle(workflow_id)
        await handle.result()
        history = await handle.fetch_history()
        await replay(history)
        if name := os.environ.get("RECORD_HISTORIES"):
            text = re.sub(r'"\d+@[^"]*"', '"worker"', history.to_json())
            text = re.sub(r'"\d+@[^"]*', '"worker', text)
            (RECORDED / f"{name}-{kind}.json").write_text(re.sub(r"\n *", "", text) + "\n")
