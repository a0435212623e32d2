"""The record of an evaluation: every run, and the counts over each task's latest."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, computed_field

from gofer import Evidence, Usage
from gofer_cli.eval.suite import Verdict


class Step(BaseModel):
    step: int
    summary: str
    reasoning: str
    status: str
    error: str | None
    screenshot: str | None  # relative to the report's folder


class Result(BaseModel):
    task: str
    started_at: datetime
    model: str | None
    engine: str | None
    goal: str = ""
    url: str = ""
    run_id: str | None = None
    status: str = "not_run"
    failure_category: str | None = None
    failure_reason: str | None = None
    output: Any = None
    evidence: list[Evidence] = []
    verdict: Verdict = Verdict(passed=None, reason="")
    usage: Usage | None = None
    seconds: float = 0
    steps: list[Step] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> str:
        if self.verdict.passed is None:
            return "not checked"
        if self.verdict.passed:
            return "passed"
        if self.status != "completed":
            return "failed"
        return "wrong answer" if self.verdict.accepted else 'false "completed"'


class Results(BaseModel):
    suite: str
    method: str
    runs: list[Result] = []  # oldest first; a rerun adds one, and removes none

    @property
    def latest(self) -> dict[str, Result]:
        return {run.task: run for run in self.runs}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> dict[str, int | float]:
        runs = list(self.latest.values())
        first = {run.task: run for run in reversed(self.runs)}.values()
        outcomes = [run.outcome for run in runs]
        usages = [run.usage for run in runs if run.usage]
        summary: dict[str, int | float] = {
            "tasks": len(runs),
            "passed": outcomes.count("passed"),
            "failed": outcomes.count("failed"),
            "wrong_answer": outcomes.count("wrong answer"),
            "false_completed": outcomes.count('false "completed"'),
            "not_checked": outcomes.count("not checked"),
            "passed_but_not_completed": sum(
                run.outcome == "passed" and run.status != "completed" for run in runs
            ),
            "reruns": len(self.runs) - len(runs),
            "passed_at_first_try": sum(run.outcome == "passed" for run in first),
            "model_calls": sum(usage.model_calls for usage in usages),
            "tokens": sum(usage.input_tokens + usage.output_tokens for usage in usages),
            "seconds": round(sum(run.seconds for run in runs), 1),
        }
        if rewards := [run.verdict.reward for run in runs if run.verdict.reward is not None]:
            summary["full_reward"] = sum(reward >= 1 for reward in rewards)
            summary["mean_reward"] = round(sum(rewards) / len(rewards), 3)
        return summary
