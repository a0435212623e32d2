from typing import Any

from gofer_orchestrator.blocks.base import Block


class WithLlmKey(Block):
    llm_key: str | None = None
    """An older name for `model`."""

    def model_post_init(self, context: Any) -> None:
        if self.llm_key and not self.model.model_name:
            self.model = self.model.model_copy(update={"model_name": self.llm_key})
