"""The fields that the blocks that send email share, and how they are rendered."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from gofer_common import mail_addresses
from gofer_common.errors import InvalidError
from gofer_common.mail_addresses import Mailbox
from gofer_orchestrator import templates
from gofer_orchestrator.blocks.base import Templated
from gofer_orchestrator.context import Context


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _written_well(entries: list[str]) -> list[str]:
    for entry in entries:
        if not (templates.is_template(entry) or entry.isidentifier()):
            try:
                mail_addresses.parse(entry, "This")
            except InvalidError as error:
                raise ValueError(str(error)) from None
    return entries


Texts = Annotated[list[str], BeforeValidator(_listed), Templated()]
Addresses = Annotated[Texts, AfterValidator(_written_well)]


async def values(ctx: Context, entries: list[str]) -> list[Any]:
    """An entry that is one list gives each of its members."""
    rendered = await ctx.variables.render_json([ctx.variables.by_key(each) for each in entries])
    return [each for each in _flat(rendered) if each]


def _flat(value: Any) -> Iterator[Any]:
    for each in value:
        yield from _flat(each) if isinstance(each, list) else [each]


async def mailboxes(ctx: Context, entries: list[str], field: str) -> list[Mailbox]:
    return mail_addresses.parse("\n".join(map(str, await values(ctx, entries))), field)


async def sender(ctx: Context, source: str | None) -> Mailbox | None:
    text = await ctx.variables.render(source or "")
    return mail_addresses.parse_one(text, "sender") if text.strip() else None


async def body(ctx: Context, source: str, is_html: bool) -> str:
    source = ctx.variables.by_key(source)
    render = templates.render_markup if is_html else templates.render
    return render(source, await ctx.variables.load(templates.names(source)))
