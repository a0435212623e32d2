from typing import Literal

from pydantic import model_validator

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import questions
from gofer_orchestrator.blocks.base import Block, OptionalText
from gofer_orchestrator.blocks.browser_block import as_task_output
from gofer_orchestrator.context import Context


class Validation(Block):
    """AI Validation: has the model judge a condition, and terminates the run if it is missed."""

    block_type: Literal["validation"] = "validation"
    complete_criterion: OptionalText = None
    """What must hold."""
    terminate_criterion: OptionalText = None
    """What must not hold."""
    without_page_information: bool = False
    """Judge the inputs and outputs alone, not the page."""

    @model_validator(mode="after")
    def _has_criterion(self) -> "Validation":
        if not (self.complete_criterion or self.terminate_criterion):
            raise ValueError("give a complete_criterion, a terminate_criterion or both")
        return self

    async def run(self, ctx: Context) -> BlockResult:
        wanted = [(self.complete_criterion, True), (self.terminate_criterion, False)]
        criteria = [(text, holds) for text, holds in wanted if text]
        verdicts = await questions.judge(
            ctx, [text for text, _ in criteria], with_page=not self.without_page_information
        )
        result = BlockResult(status="completed", steps=1)
        for (_, holds), verdict in zip(criteria, verdicts, strict=True):
            if verdict.holds != holds:
                result.status, result.failure_category = "terminated", "validation"
                result.failure_reason = f"The validation failed: {verdict.reason}"
        return await as_task_output(ctx, result)
