"""The methods of Skyvern's SDK that belong to no larger group. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern
from skyvern.client.core.api_error import ApiError

base_url, api_key, site = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)


async def finished(run):
    while not (run := await client.get_run(run.run_id)).finished_at:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return run


async def refusal(name, call):
    try:
        await call
    except ApiError as error:
        return name if error.status_code == 422 and name in str(error.body) else str(error)


async def main():
    await finished(await client.run_task("Greet {{ you }}", url=site, publish_workflow=True))
    [agent] = await client.get_workflows()
    agent_id = agent.workflow_permanent_id
    run = await finished(await client.run_workflow(agent_id, max_steps_override=3))
    await client.agents.reset_workflow_browser_profile(agent_id)

    fetch = {"block_type": "http_request", "label": "get", "url": f"{site}/data.json"}
    definition = {"parameters": [], "blocks": [fetch | {"save_response_as_file": True}]}
    await client.update_workflow(
        agent_id, json_definition={"title": "Fetch", "workflow_definition": definition}
    )
    fetched = await finished(await client.run_workflow(agent_id))
    [file] = await client.get_run_artifacts(fetched.run_id)

    config = {"display_name": "Own", "provider": "openai_compatible", "model_name": "one"}
    config |= {"api_base": f"{site}/v1", "api_key": "a-key"}
    own = (await client.create_custom_llm(config=config)).custom_llm.id
    await client.update_custom_llm(own, config=config | {"model_name": "other"})
    models = [[each.config.model_name for each in (await client.list_custom_llms()).custom_llms]]
    await client.delete_custom_llm(own)

    files = [{"path": "main.py", "content": "cGFzcw=="}]
    script = await client.create_script(files=files)
    files = [{"path": "src/main.py", "content": "answer = 6 * 7", "encoding": "utf-8"}]
    deployed = await client.deploy_script(script.script_id, files=files)
    started = await client.scripts.run_script(script.script_id)
    ran = await finished(await client.get_run(started["run_id"]))
    await client.get_workflow(script.script_id)
    return {
        "version": (await client.get_version())["product"],
        "published": [agent.title, run.status, run.output["task_output"]["extracted_information"]],
        "content": await client.artifacts.get_artifact_content(file.artifact_id),
        "models": [*models, (await client.list_custom_llms()).custom_llms],
        "script": [
            deployed.version,
            [*deployed.file_tree["src"].children],
            ran.output["script_output"],
        ],
        "refused": [
            await refusal("include_deleted", client.list_browser_profiles(include_deleted=True)),
            await refusal("template", client.get_workflows(template=True)),
        ],
    }


print(json.dumps(asyncio.run(main())))
