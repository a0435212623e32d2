"""What every block has. A block's class is its schema, its documentation and its behaviour."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, Field

from gofer_common.contracts.agent import BlockResult, ModelChoice

if TYPE_CHECKING:
    from gofer_orchestrator.context import Context


@dataclass(frozen=True)
class Templated:
    """Marks a field that is rendered, so that saving checks its syntax and its names.

    `text`: a string, or each string inside a JSON value. `condition`: Jinja if it is exactly one
    `{{ ... }}`, otherwise text for the model. `reference`: an expression, braces optional, or
    else plain language. `schema`: a data schema, checked at save unless it holds a template.
    `code`: Python, whose globals are the variables.
    """

    kind: Literal["text", "condition", "reference", "schema", "code"] = "text"
    extra_names: tuple[str, ...] = ()


Text = Annotated[str, Templated()]
OptionalText = Annotated[str | None, Templated()]
Json = Annotated[Any, Templated()]
Schema = Annotated[Any, Templated("schema")]
# From a secret's name, its value and the one origin that it may go to (or ""), to its placeholder.
Hide = Callable[[str, str, str], str]


@dataclass(frozen=True)
class Iterate:
    """A loop's answer: run my body up to this iteration, and then ask me again."""

    until: int
    parallel: int = 1


class Block(BaseModel, use_attribute_docstrings=True, protected_namespaces=()):
    # Keys that Skyvern's exports carry for this block, and that mean nothing here.
    ignored_keys: ClassVar[frozenset[str]] = frozenset()
    # Whether it matches error codes itself, so that its failures are not judged a second time.
    maps_own_errors: ClassVar[bool] = False

    block_type: str
    label: str
    """Unique in the agent. Later blocks read this block's output as `<label>_output`."""
    next_block_label: str | None = None
    """The block to run next. Unset, the next one listed."""
    continue_on_failure: bool = False
    """Go on to the next block if this one fails."""
    next_loop_on_failure: bool = False
    """In a loop, or on the loop itself: go on to the next item if a block fails."""
    model: ModelChoice = ModelChoice()
    """The model route for this block, as `{model_name: ...}`."""
    error_code_mapping: dict[str, Text] = Field(default_factory=dict)
    """Codes and the plain-language conditions that they stand for, judged by the model."""
    ignore_workflow_system_prompt: bool = False
    """Leave the agent's system prompt out of this block's model calls."""
    parameter_keys: list[str] = []
    """Credentials, files and inputs to give to the block. A template needs no entry."""

    @property
    def is_quick(self) -> bool:
        """Whether it needs no browser, model or network, and so can be a local activity."""
        return False

    @property
    def may_open_page(self) -> bool:
        """Whether it can leave a page open where there was none."""
        return False

    @property
    def children(self) -> list["Block"]:
        """The blocks inside a loop."""
        return []

    @property
    def branches(self) -> list[str | None]:
        """Where a conditional's branches lead."""
        return []

    @property
    def addresses(self) -> list[str]:
        """Origins that the author chose in other ways than by writing a URL."""
        return []

    def without_secrets(self, hide: Hide) -> dict[str, Any]:
        """The fields in which the author may have written a secret, with each one hidden."""
        return {}

    async def run(self, ctx: "Context") -> BlockResult | Iterate:
        """May be called again after a crash or a wait. A GoferError fails the block."""
        raise NotImplementedError


def completed(output: Any = None) -> BlockResult:
    return BlockResult(status="completed", output=output)
