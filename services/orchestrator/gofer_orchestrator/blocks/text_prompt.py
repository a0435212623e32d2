from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import questions
from gofer_orchestrator.blocks.base import Schema, Text, completed
from gofer_orchestrator.blocks.llm_key import WithLlmKey
from gofer_orchestrator.context import Context


class TextPrompt(WithLlmKey):
    """Text Prompt: asks the model, with no browser."""

    block_type: Literal["text_prompt"] = "text_prompt"
    prompt: Text = Field(min_length=1)
    """What to ask."""
    json_schema: Schema = None
    """The shape of the answer. Unset, the output is `{llm_response: text}`."""

    async def run(self, ctx: Context) -> BlockResult:
        schema = await ctx.variables.render_schema(self.json_schema)
        prompt = await ctx.variables.render(self.prompt)
        answer = await questions.answer(ctx, prompt, schema or {"type": "string"})
        return completed(answer if schema else {"llm_response": answer})
