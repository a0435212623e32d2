"""Gofer's routine: the second run of a task, with the same inputs as the first."""

from __future__ import annotations

from ..workloads import Workload
from . import gofer


class Driver(gofer.Driver):
    may_call_model = False

    def prepare(self, url: str, workload: Workload) -> None:
        super().prepare(url, workload)
        self.run(url, workload.goal)  # the model drives this run, and Gofer learns from it
