"""Tools with which an assistant drives a browser itself."""

from contextlib import suppress
from io import BytesIO
from typing import Annotated, Any

from mcp.server.mcpserver import Image
from pydantic import Field

from gofer import AsyncGofer, ConflictError, GoferError, Sight
from gofer_api.mcp.calls import Call, gofer_of
from gofer_api.mcp.runs import Files, Logins
from gofer_common.contracts.driving import ACTIONS

_PAGE_CHARS = 40_000

Reply = list[str | Image]


async def open_browser(
    call: Call,
    url: str,
    goal: Annotated[
        str, Field(description="What the user wants. Name each other site that you will open.")
    ] = "",
    credential_ids: Logins = [],
    files: Files = [],
) -> Reply:
    """Open a browser that you drive with act, for an hour at most. It needs no model of Gofer's.
    Returns its session_id, and the page as text with a [ref] before each control."""
    gofer = gofer_of(call)
    session = await gofer.sessions.create(url=url)
    session_id = session.browser_session_id
    try:
        await gofer.sessions.drive(session_id, goal, credential_ids=credential_ids, files=files)
        sight = await gofer.sessions.observe(session_id)
    except GoferError:
        with suppress(GoferError):  # nobody has its id
            await gofer.sessions.close(session_id)
        raise
    heading = [f"session_id: {session_id}", f"The user can watch at {session.app_url}"]
    return await _shown(gofer, sight, heading + sight.offers)


async def observe(
    call: Call,
    session_id: str,
    find: Annotated[str, Field(description="Only the lines that hold this text.")] = "",
    part: Annotated[int, Field(description="From 1: that part of a folded page.")] = 0,
    whole: Annotated[bool, Field(description="Unfolded, with the addresses of links.")] = False,
    screenshot: bool = False,
) -> Reply:
    """Look at the browser's page again, or at what was folded. act already returns the new page."""
    gofer = gofer_of(call)
    sight = await gofer.sessions.observe(
        session_id, find=find, part=part, whole=whole, screenshot=screenshot
    )
    return await _shown(gofer, sight, [])


async def act(
    call: Call,
    session_id: str,
    observation_id: Annotated[str, Field(description="From the latest reply, whose refs you use.")],
    actions: list[dict[str, Any]],
) -> Reply:
    gofer = gofer_of(call)
    sight = await gofer.sessions.act(session_id, observation_id, *actions)
    lines = [f"- {result.text}" for result in sight.results]
    if left := len(actions) - len(sight.results):
        lines.append(f"The {left} after that were not done.")
    lines += [f"File {file.filename}: {file.url}" for file in sight.downloaded_files]
    return await _shown(gofer, sight, lines)


act.__doc__ = "\n".join(
    [
        "Do actions in order, until one fails, and return the new page. Send all that one page "
        'allows, such as [{"do":"fill","ref":"3","text":"Ada"},{"do":"click","ref":"7"}]. '
        'Each action, as "do" and then its fields:',
        *(each.__doc__ for each in ACTIONS.values() if not each.needs_picture),
        "In a screenshot's pixels:",
        *(each.__doc__ for each in ACTIONS.values() if each.needs_picture),
        'Add "repeatable":true to a button that changes nothing lasting (search, paging). The same '
        'submit is refused a second time, unless it has "again":true.',
    ]
)


async def close_browser(call: Call, session_id: str) -> str:
    """Close a browser when you are done with it. Its downloads stay available."""
    sessions = gofer_of(call).sessions
    with suppress(ConflictError):  # closing ends an action that is under way, too
        await sessions.release(session_id)
    await sessions.close(session_id)
    return "Closed."


async def _shown(gofer: AsyncGofer, sight: Sight, heading: list[str]) -> Reply:
    page = sight.text[:_PAGE_CHARS].replace("</page", "< /page")
    lines = [*heading, f"observation_id: {sight.observation_id}", f"<page>\n{page}\n</page>"]
    if len(sight.text) > _PAGE_CHARS:
        lines.append("The page is cut short here. Observe it with find or part.")
    reply: Reply = ["\n".join(lines)]
    if sight.screenshot_id:
        await gofer.download(sight.screenshot_id, picture := BytesIO())
        reply.append(Image(data=picture.getvalue(), format="jpeg"))
    return reply
