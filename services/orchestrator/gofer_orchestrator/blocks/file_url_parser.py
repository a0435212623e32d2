import codecs
from typing import Any, Literal

from pydantic import Field, field_validator

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Block, OptionalText, Schema, Text, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.documents import asking, extraction, workspace


class _Parser(Block):
    file_url: Text = Field(min_length=1)
    """An upload, a web address, or the `file_path` of one of the run's files."""
    json_schema: Schema = None
    """The data for the model to extract. Unset, a table gives its rows and a document its text."""

    async def _parse(self, ctx: Context, **options: Any) -> Any:
        schema = await ctx.variables.render_schema(self.json_schema)
        async with workspace.opened(ctx, self.file_url) as space:
            parsed = await asking.parse(space, as_text=schema is not None, **options)
            if parsed.get("notice"):
                await ctx.tell(parsed["notice"])
            if "files" in parsed:
                return await ctx.remember(lambda: _keep(ctx, space, parsed["files"]))
            if "rows" in parsed:
                return parsed["rows"]
            if schema is None:
                return "\n\n".join(await asking.as_text(ctx, space, parsed["pages"]))
            return await extraction.extract(ctx, space, parsed["pages"], schema)


class FileParser(_Parser):
    """File Parser: reads a PDF, CSV, Excel, image or DOCX file, or unpacks a ZIP."""

    block_type: Literal["file_url_parser"] = "file_url_parser"
    file_type: Literal["auto_detect", "csv", "excel", "pdf", "image", "docx", "zip"] = "auto_detect"
    """What the file should be. Content that is plainly another of these is read as that."""
    worksheet: OptionalText = Field(default=None, coerce_numbers_to_str=True)
    """A workbook's sheet, by name or by number from 1. Unset, the first visible one with data."""
    header_row: int | None = Field(default=None, ge=0)
    """The row that names a table's columns, from 1, or 0 for none. Unset, it is found."""
    encoding: str | None = None
    """Of a CSV file that is not UTF-8 and has no byte-order mark, such as `windows-1252`."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(codecs.lookup(encoding or "utf-8").name)
        except LookupError:
            raise ValueError("is no text encoding; one is windows-1252") from None
        return encoding

    async def run(self, ctx: Context) -> BlockResult:
        worksheet = await ctx.variables.render(self.worksheet or "") or None
        options = self.model_dump(include={"file_type", "header_row", "encoding"})
        return completed(await self._parse(ctx, worksheet=worksheet, **options))


class PdfParser(_Parser):
    """The older PDF Parser: a File Parser for PDFs alone."""

    block_type: Literal["pdf_parser"] = "pdf_parser"

    async def run(self, ctx: Context) -> BlockResult:
        return completed(await self._parse(ctx, only_pdf=True))


async def _keep(
    ctx: Context, space: workspace.Workspace, entries: list[dict[str, str]]
) -> list[dict[str, Any]]:
    async def save(entry: dict[str, str]) -> dict[str, Any]:
        saved = await space.save(ctx, entry["file"], entry["name"])
        return {
            "file_name": entry["name"].rpartition("/")[2],
            "file_path": ctx.describe(saved)["file_path"],
            "file_size": saved.size,
        }

    return await workspace.each(save, entries)
