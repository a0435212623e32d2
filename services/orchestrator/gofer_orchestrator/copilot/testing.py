"""The Copilot's test runs: whether one could send something, and what came of it."""

import json
from collections.abc import Iterable

from pydantic import BaseModel, JsonValue
from sqlmodel import col

from gofer_common import packing
from gofer_common.contracts.agent import Agent
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, Run
from gofer_orchestrator import outputs
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.program import Program

_ONLY_READ = {
    *("goto_url", "extraction", "validation", "login", "print_page", "text_prompt", "wait"),
    *("file_url_parser", "pdf_parser", "for_loop", "while_loop", "conditional", "terminate"),
    *("data_export", "web_search", "google_sheets_read", "email_inbox", "pdf_fill", "split_pdf"),
}
_BLOCKS_SHOWN = 20
_OUTPUT_CHARS = 1500
_INCIDENTAL = ("task_id", "status", "downloaded_file_urls", "failure_reason", "failure_category")


class Test(BaseModel, extra="forbid"):
    first: str | None = None
    last: str | None = None
    inputs: dict[str, JsonValue] = {}


def senders(agent: Agent, test: Test) -> list[str]:
    """The labels of the blocks that it may run, and that could change something."""
    placed = Program(agent.workflow_definition).blocks
    start = placed[test.first].order if test.first in placed else 0
    # A branch may lead past the last block.
    has_branches = any(each.block.branches for each in placed.values())
    end = placed[test.last].order if test.last in placed and not has_branches else len(placed)
    top = [each.block for each in placed.values() if not each.loops and start <= each.order <= end]
    return [block.label for block in _with_children(top) if not _only_reads(block)]


def _with_children(blocks: list[Block]) -> Iterable[Block]:
    for block in blocks:
        yield block
        yield from _with_children(block.children)


def _only_reads(block: Block) -> bool:
    return block.block_type in _ONLY_READ or getattr(block, "method", None) == "GET"


async def report(platform: Platform, run: Run) -> str:
    """For the model."""
    query = outputs.rows(run.org_id, run.id).order_by(col(BlockRun.created_at))
    rows = await platform.db.all(query)
    lines = [f"The run {run.status}. {run.failure_reason or ''}"]
    failed = [row for row in rows[_BLOCKS_SHOWN:] if row.status != "completed"]
    for row in [*rows[:_BLOCKS_SHOWN], *failed[:_BLOCKS_SHOWN]]:
        output = await packing.unpack(platform.store, row.output)
        if isinstance(output, dict):
            output = {
                name: value for name, value in output.items() if value and name not in _INCIDENTAL
            }
            if "downloaded_files" in output:
                output["downloaded_files"] = [
                    file["filename"] for file in output["downloaded_files"]
                ]
        said = (row.result or {}).get("failure_reason") or json.dumps(output, ensure_ascii=False)
        lines.append(f"{row.label} {row.status}: {said[:_OUTPUT_CHARS]}")
    pages = [page for row in rows if (page := (row.result or {}).get("page"))]
    return "\n".join(
        [*lines, *(f"<page>\n{page.replace('</page', '< /page')}\n</page>" for page in pages[-1:])]
    )
