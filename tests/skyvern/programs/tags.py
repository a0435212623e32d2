"""Tags an agent and a run with Skyvern's SDK. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, agent, run = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)


def tag(key, value):
    return {"key": key, "value": value}


async def main():
    await client.apply_workflow_tags(agent, tags=[tag("env", "test")])
    await client.apply_workflow_tags(agent, tags=[tag("env", "prod")], colors={"env": "blue"})
    await client.apply_run_tags(run, tags=[tag("env", "prod"), tag("team", "x")])
    batches = [
        (await client.batch_get_workflow_tags(workflow_permanent_ids=agent)).workflow_tags[agent],
        (await client.batch_get_workflow_tags_post(workflow_permanent_ids=[agent])).workflow_tags[
            agent
        ],
        (await client.batch_get_run_tags(workflow_run_ids=f"{run},wr_1")).run_tags[run],
        (await client.batch_get_run_tags_post(workflow_run_ids=[run])).run_tags[run],
    ]
    history = (await client.get_workflow_tag_history(agent)).events
    await client.delete_run_tag(run, "team")
    run_history = (await client.get_run_tag_history(run, key="team")).events
    await client.update_tag_key("env", description="Where it runs")
    keys = await client.list_tag_keys()
    [before] = await client.list_tag_values()
    await client.update_tag_value("env", value="prod", color="red")
    await client.rename_tag_value("env", value="prod", new_value="live")
    [after] = await client.list_tag_values(key="env")
    removed = await client.delete_tag_key("env")
    return {
        "batches": [[f"{each.key}:{each.value}" for each in batch] for batch in batches],
        "history": [[each.event_type, each.value, bool(each.superseded_at)] for each in history],
        "run_history": [[each.event_type, each.value] for each in run_history],
        "keys": [[each.key, each.description, each.workflow_count] for each in keys],
        "colors": [before.color, after.color],
        "removed": [removed.removed_from_workflow_count, removed.removed_from_run_count],
        "left": [(await client.get_run_tags(run)).tags, await client.list_tag_keys()],
    }


print(json.dumps(asyncio.run(main())))
