from typing import Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import questions
from gofer_orchestrator.blocks.base import Block, Schema, Text, completed
from gofer_orchestrator.context import Context


class TextPrompt(Block):
    """Text Prompt: asks the model, with no browser."""

    block_type: Literal["text_prompt"] = "text_prompt"
    prompt: Text = Field(min_length=1)
    """What to ask."""
    json_schema: Schema = None
    """The shape of the answer. Unset, the output is `{llm_response: text}`."""
    llm_key: str | None = None
    """An older name for `model`."""

    def model_post_init(self, context: Any) -> None:
        if self.llm_key and not self.model.model_name:
            self.model = self.model.model_copy(update={"model_name": self.llm_key})

    async def run(self, ctx: Context) -> BlockResult:
        schema = await ctx.variables.render_schema(self.json_schema)
        prompt = await ctx.variables.render(self.prompt)
        answer = await questions.answer(ctx, prompt, schema or {"type": "string"})
        return completed(answer if schema else {"llm_response": answer})
