from typing import Literal

from pydantic import BaseModel, Field, model_validator

from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import InvalidError
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.blocks.condition import Condition
from gofer_orchestrator.context import Context


class Branch(BaseModel, use_attribute_docstrings=True):
    criteria: Condition | None = None
    """When to take this branch."""
    next_block_label: str | None = None
    """The branch's first block. Unset, it goes straight to where the branches rejoin."""
    is_default: bool = False
    """Taken when no other branch is."""
    description: str | None = None
    """A note for people."""

    @model_validator(mode="after")
    def _criteria_or_default(self) -> "Branch":
        if self.is_default == (self.criteria is not None):
            raise ValueError("a branch has either criteria or is_default: true")
        return self


class Conditional(Block):
    """Conditional: takes the first branch whose condition holds.

    Its own `next_block_label` is where the branches rejoin.
    """

    block_type: Literal["conditional"] = "conditional"
    branch_conditions: list[Branch] = Field(min_length=1, max_length=50)
    """The branches, tried in order."""

    @model_validator(mode="after")
    def _one_default(self) -> "Conditional":
        if sum(branch.is_default for branch in self.branch_conditions) > 1:
            raise ValueError("only one branch can be the default")
        return self

    @property
    def is_quick(self) -> bool:
        return all(not each.criteria or each.criteria.is_jinja for each in self.branch_conditions)

    @property
    def branches(self) -> list[str | None]:
        return [branch.next_block_label for branch in self.branch_conditions]

    async def run(self, ctx: Context) -> BlockResult:
        evaluations = []
        for index, branch in sorted(
            enumerate(self.branch_conditions), key=lambda b: b[1].is_default
        ):
            if branch.criteria:
                holds = await branch.criteria.holds(ctx)
                expression = branch.criteria.expression
                evaluations.append(
                    {"branch_index": index, "expression": expression, "result": holds}
                )
                if not holds:
                    continue
            output = {
                "branch_taken": branch.next_block_label,
                "branch_index": index,
                "next_block_label": branch.next_block_label,
                "evaluations": evaluations,
            }
            return BlockResult(status="completed", output=output, branch=branch.next_block_label)
        raise InvalidError("No branch's condition holds, and there is no default branch.")
