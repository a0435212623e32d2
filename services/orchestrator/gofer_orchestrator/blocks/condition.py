"""A condition: Jinja if it is exactly one `{{ ... }}`, and otherwise a question for the model."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gofer_orchestrator import questions, templates
from gofer_orchestrator.blocks.base import Templated
from gofer_orchestrator.context import Context


class Condition(BaseModel, use_attribute_docstrings=True):
    expression: Annotated[str, Templated("condition")] = Field(min_length=1)
    """One `{{ ... }}` expression, or plain language."""
    criteria_type: Literal["jinja2_template", "prompt"] | None = None
    """The expression's own form decides, whatever this says."""
    description: str | None = None
    """A note for people."""

    @property
    def is_jinja(self) -> bool:
        return templates.sole_expression(self.expression) is not None

    async def holds(self, ctx: Context) -> bool:
        if expression := templates.sole_expression(self.expression):
            return templates.is_true(await ctx.variables.evaluate(expression))
        return (await questions.judge(ctx, [self.expression]))[0].holds
