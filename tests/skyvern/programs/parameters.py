"""Runs where Skyvern's SDK is installed. Prints the types of an agent's parameters."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, agent_id = sys.argv[1:]
agent = asyncio.run(Skyvern(base_url=base_url, api_key=api_key).get_workflow(agent_id))
print(json.dumps([each.parameter_type for each in agent.workflow_definition.parameters]))
