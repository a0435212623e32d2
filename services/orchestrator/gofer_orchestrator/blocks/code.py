import ast
import builtins
import re
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field, field_validator

from gofer_common import placeholders
from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Block, Templated, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.sandbox import host
from gofer_orchestrator.sandbox.guest import Output
from gofer_orchestrator.sandbox.page import Page
from gofer_orchestrator.variables import Login

_TEMPLATE = re.compile(r"\{\{ ?([A-Za-z_][\w.]*) ?\}\}")
_PATH = re.compile(r"(?!(.*/)?\.\.?(/|$))[\w. -]{1,60}(/[\w. -]{1,60}){0,9}")


class Code(Block):
    """Code: runs Python in a sandbox. Its top-level variables are the output.

    Inputs and outputs are globals, `await` works at the top level, and `page` takes the usual
    Playwright calls. See [Code blocks](code.md).
    """

    block_type: Literal["code"] = "code"
    code: Annotated[str, Templated("code")] = Field(min_length=1, max_length=200_000)
    """The Python. It is not a template."""
    files: dict[str, str] = Field(default={}, max_length=100)
    """Text files by path, put in the code's working folder. It can import the Python ones."""

    @field_validator("files")
    @classmethod
    def _stay_in_the_folder(cls, files: dict[str, str]) -> dict[str, str]:
        for path in files:
            if not _PATH.fullmatch(path):
                raise ValueError(f"{path[:100]!r} is no path like lib/prices.py")
            if any(other.startswith(f"{path}/") for other in files):
                raise ValueError(f"{path} is both a file and a folder")
        return files

    @field_validator("code")
    @classmethod
    def _is_no_template(cls, code: str) -> str:
        with suppress(
            SyntaxError, RecursionError, MemoryError
        ):  # reported on its own, with its line
            for node in ast.walk(ast.parse(code)):
                text = node.value if isinstance(node, ast.Constant) else None
                if isinstance(text, str) and (found := _TEMPLATE.search(text)):
                    raise ValueError(f"code is not a template: use {found[1]} as a Python variable")
        return code

    @property
    def may_open_page(self) -> bool:
        return True

    async def run(self, ctx: Context) -> BlockResult:
        named = [node for node in ast.walk(ast.parse(self.code)) if isinstance(node, ast.Name)]
        used = {node.id for node in named}
        assigned = {node.id for node in named if isinstance(node.ctx, ast.Store)}
        # A block labelled `open` or `sum` must not hide Python's own; `open_output` still works.
        hiding = {label for label in ctx.program.blocks if hasattr(builtins, label)}
        names = [*self.parameter_keys, *ctx.variables.not_ahead(sorted(used - hiding - {"page"}))]
        variables = await ctx.variables.load(names, logins=True)
        with_fields = {
            name: {field: value[field] for field in placeholders.FIELDS if isinstance(value, Login)}
            for name, value in variables.items()
            if isinstance(value, Login | Output)
        }
        only_read = list(variables.keys() - assigned)
        said = await host.run(
            ctx.jails, self.code, self.files, variables, with_fields, only_read, Page(ctx).call
        )
        if said.printed.strip():
            await ctx.tell(f"{self.label} printed: {said.printed[-4000:].rstrip()}")
        if said.output is None:
            raise host.CodeError((said.error or "The code gave no output.")[:5000])
        return completed(said.output)
