"""Calls the agent, folder and tag methods of Skyvern's SDK. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, every_block_id, looped_run_id = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)

YAML = """
title: From YAML
workflow_definition:
  parameters: []
  blocks:
    - {block_type: terminate, label: end, reason: Closed}
"""


async def finished(run_id):
    while not (run := await client.get_run(run_id)).finished_at:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return run


async def main():
    folder_id = (await client.create_folder(title="Bills")).folder_id
    await client.update_folder(folder_id, title="Invoices")
    created = await client.create_workflow(yaml_definition=YAML, folder_id=folder_id)
    agent_id = created.workflow_permanent_id
    count = {"parameter_type": "workflow", "key": "count", "workflow_parameter_type": "integer"}
    branch = {"block_type": "conditional", "label": "pick"}
    branch["branch_conditions"] = [{"is_default": True}]
    definition = {"parameters": [count], "blocks": [branch]}
    await client.update_workflow(
        agent_id, json_definition={"title": "From JSON", "workflow_definition": definition}
    )

    started = await client.run_workflow(workflow_id=agent_id, parameters={"count": "3"})
    run = await finished(started.run_id)
    retried = await finished((await client.retry_workflow_run(run.run_id)).run_id)
    run_ids = [retried.run_id, run.run_id]
    listed = [await client.get_workflow_runs(), await client.get_workflow_runs_by_id(agent_id)]
    [loop] = await client.get_run_timeline(looped_run_id)

    tags = [{"key": "env", "value": "test"}, {"value": "urgent"}, {"key": "team", "value": "x"}]
    await client.apply_workflow_tags(agent_id, tags=tags)
    await client.rename_tag_value("env", value="test", new_value="prod")
    await client.delete_workflow_tag(agent_id, "team")
    every_block = (await client.get_workflow(every_block_id)).workflow_definition
    parsed = {
        "versions": [each.title for each in await client.get_workflow_versions(agent_id)],
        "first": (await client.get_workflow(agent_id, version=1)).title,
        "agents": len(await client.get_workflows()),
        "tagged": [each.title for each in await client.get_workflows(tags="env:prod")],
        "blocks": len(every_block.blocks),
        "parameters": sorted({each.parameter_type for each in every_block.parameters}),
        "run": [run.run_type, run.status, run.run_request.workflow_id == agent_id, *run.output],
        "listed": [[r.workflow_run_id for r in each][:2] == run_ids for each in listed],
        "children": [child.block.current_index for child in loop.children],
        "tags": [[tag.key, tag.value] for tag in (await client.get_workflow_tags(agent_id)).tags],
        "keys": [each.key for each in await client.list_tag_keys()],
        "values": [each.value for each in await client.list_tag_values()],
        "removed": (await client.delete_tag_value("env", value="prod")).removed_from_workflow_count,
        "folders": [[each.title, each.workflow_count] for each in await client.get_folders()],
        "moved": (await client.update_workflow_folder(agent_id, folder_id=None)).folder_id,
        "emptied": (await client.get_folder(folder_id)).workflow_count,
    }
    await client.delete_folder(folder_id)
    await client.delete_workflow(agent_id)
    return parsed | {"left": [len(await client.get_workflows()), len(await client.get_folders())]}


print(json.dumps(asyncio.run(main())))
