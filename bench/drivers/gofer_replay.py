"""Gofer's routine: an agent learns once, and then runs with other inputs on the same layout."""

from __future__ import annotations

from ..workloads import Workload
from . import gofer


class Driver(gofer.Driver):
    may_call_model = False
    learns_on_other_values = True

    def prepare(self, url: str, workload: Workload) -> None:
        super().prepare(url, workload)
        self._agent_id = self.api.agents.create(gofer.agent_for(url, workload)).agent_id
        self.run_workload(url, workload)  # the model drives this run, and Gofer learns from it

    def run_workload(self, url: str, workload: Workload) -> str:
        return self.wait(self.api.run_agent(self._agent_id, workload.inputs).run_id)
