"""Records written straight to the stack's servers, for states that a real run can't be held in."""

from datetime import timedelta

from sqlmodel import update

from gofer_common import events, packing, temporal
from gofer_common.contracts.agent import Agent, BlockResult, RunSpec
from gofer_common.ids import new_id
from gofer_common.tables import BlockRun, JournalEntry, Pause, Run, now

NOTHING = {
    "block_type": "conditional",
    "label": "pass",
    "branch_conditions": [{"is_default": True}],
}


class Seeder:
    def __init__(self, platform, key):
        self.platform = platform
        self.org_id = key.org_id
        self._key = key

    async def run(self, status="completed", output=None, **fields):
        block = {"block_type": "task", "label": "task", "navigation_goal": "Read the page"}
        agent = Agent(title="Read the page", workflow_definition={"blocks": [block]})
        defaults = {
            "id": new_id("tsk"),
            "run_type": "workflow_run" if fields.get("agent_id") else "task_v3",
            "title": "Read the page",
            "request": {"prompt": "Read the page"},
            "spec": RunSpec(agent=agent, is_task=True).model_dump(mode="json"),
            "admitted_at": now(),
            "started_at": now(),
            "finished_at": None if status == "running" else now(),
        }
        run = Run(org_id=self.org_id, api_key_id=self._key.id, status=status, **defaults | fields)
        run.output = await self.pack(run, output)
        if not run.finished_at:
            # A workflow that no worker takes, so that the reconciler leaves the row alone.
            client = await temporal.connect(self.platform.settings)
            await client.start_workflow(
                "Idle", id=temporal.workflow_id(run.org_id, run.id), task_queue="nobody"
            )
        await self.platform.db.add(run)
        return run

    async def finish(self, run):
        """With no event."""
        ending = update(Run).where(Run.id == run.id).values(status="failed", finished_at=now())
        await self.platform.db.execute(ending)

    async def row(self, table, run, **fields):
        row = table(id=new_id("x"), org_id=run.org_id, run_id=run.id, **fields)
        await self.platform.db.add(row)
        return row

    async def pack(self, run, value):
        return await packing.pack(self.platform.store, run.org_id, run.id, value)

    async def action(self, run, block, position=1, **fields):
        place = {"block_run_id": block.id, "epoch": 1, "step": 1, "position": position}
        return await self.row(
            JournalEntry, run, **place | {"kind": "click", "summary": "Go"} | fields
        )

    async def block(self, run, output=None, columns=None, **result):
        result = BlockResult(**{"status": run.status} | result)
        row = {
            "label": "task",
            "block_type": "task",
            "status": result.status,
            "result": result.model_dump(mode="json", exclude_defaults=True),
            "output": await self.pack(run, output),
        }
        return await self.row(BlockRun, run, **row | (columns or {}))

    async def pause(self, run, open_for_s=3600, **fields):
        block = await self.row(BlockRun, run, label=new_id("ask"), block_type="human_interaction")
        defaults = {
            "block_run_id": block.id,
            "workflow_id": temporal.workflow_id(run.org_id, run.id),
            "kind": "approval",
            "question": "Send it?",
            "yes_label": "Approve",
            "no_label": "Reject",
            "expires_at": now() + timedelta(seconds=open_for_s),
        }
        return await self.row(Pause, run, **defaults | fields)

    async def artifact(self, run, kind, filename, content=b"bytes", action_id=None):
        artifact = await self.platform.store.put(run.org_id, run.id, kind, filename, content)
        artifact.action_id = action_id
        await self.platform.db.add(artifact)
        return artifact

    async def event(self, run, type, **fields):
        payload = events.Event(type=type, run_id=run.id, **fields).model_dump_json().encode()
        jetstream = self.platform.bus.connection.jetstream()
        return (await jetstream.publish(events.subject(run.org_id, run.id), payload)).seq


def agent_file(*blocks, parameters=(), title="Test", **fields):
    """With no blocks, one that needs no browser, model or network."""
    blocks = list(blocks) or [NOTHING]
    definition = {"parameters": list(parameters), "blocks": blocks}
    return {"title": title, **fields, "workflow_definition": definition}


def login(name="portal", password="correct horse", **fields):
    credential = {"username": "ada", "password": password}
    return {"name": name, "credential_type": "password", "credential": credential} | fields


def step(page, do="click", commits=False, **action):
    target = None if do == "goto" else {"role": "button", "name": "Go"}
    effect = {"commits": commits}
    return {"page": page, "action": {"do": do, **action}, "target": target, "effect": effect}


def routine(*steps, goal="Sign in", url="https://127.0.0.1:1/"):
    return {
        "task": {"goal": goal, "url": url},
        "steps": list(steps),
        "finish": {"page": "/home", "quotes": ["Welcome"]},
    }
