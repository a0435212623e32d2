"""Tools that start, follow and list runs."""

from base64 import b64decode
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from itertools import count
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from gofer import AsyncGofer, GoferError, Run, TimelineItem
from gofer_api.mcp.calls import Call, compact, filled, gofer_of

_OUTPUT_CHARS = 12_000
_STEPS, _FILES, _ITEMS = 60, 20, 25

Wait = Annotated[
    float, Field(ge=0, le=3600, description="Reply after so long. The run goes on regardless.")
]
Session = Annotated[str | None, Field(description="From open_browser: work in that browser.")]
Logins = Annotated[list[str], Field(description="Stored logins that may be used; see list_items.")]
Files = Annotated[list[str], Field(description="From upload_file: what may be given to the site.")]
_WAIT_S = 50  # many clients give up on a call after a minute


async def run_task(
    call: Call,
    prompt: Annotated[str, Field(description="The whole goal, with each value that forms need.")],
    url: Annotated[str | None, Field(description="The start page.")] = None,
    output_schema: Annotated[
        dict[str, Any] | list[Any] | None,
        Field(description='Data to return: a JSON Schema, or such as {"total": "number"}.'),
    ] = None,
    credential_ids: Logins = [],
    files: Files = [],
    session_id: Session = None,
    max_steps: int = 25,
    wait_seconds: Wait = _WAIT_S,
) -> str:
    """Have Gofer do a job in a browser by itself: sign in, fill forms, download, extract data.
    "completed" means that code confirmed it on the page. Each call does the job anew."""
    run = await gofer_of(call).run_task(
        prompt,
        url=url,
        schema=output_schema,
        credential_ids=credential_ids,
        files=files,
        max_steps=max_steps,
        browser_session_id=session_id,
    )
    return compact(_brief(await _follow(call, run, wait_seconds)))


async def run_agent(
    call: Call,
    agent_id: str,
    inputs: Annotated[dict[str, Any], Field(description="By key; a file is an upload's id.")] = {},
    session_id: Session = None,
    wait_seconds: Wait = _WAIT_S,
) -> str:
    """Run a saved agent. list_items shows the agents and their inputs."""
    run = await gofer_of(call).run_agent(agent_id, inputs, browser_session_id=session_id)
    return compact(_brief(await _follow(call, run, wait_seconds)))


async def get_run(
    call: Call,
    run_id: str,
    wait_seconds: Wait = _WAIT_S,
    steps: Annotated[bool, Field(description="Add what it did, to see why it failed.")] = False,
    offset: Annotated[int, Field(ge=0, description="Where to go on in a long output.")] = 0,
) -> str:
    """A run's status, output and files. Waits for its end, or for a question that it asks."""
    gofer = gofer_of(call)
    brief = _brief(await _follow(call, await gofer.get_run(run_id), wait_seconds), offset)
    if steps:
        lines = list(_steps(await gofer.timeline(run_id)))
        left_out = [f"({len(lines) - _STEPS} earlier)"] if len(lines) > _STEPS else []
        brief["steps"] = left_out + lines[-_STEPS:]
    return compact(brief)


async def cancel_run(call: Call, run_id: str) -> str:
    """Stop a run. What it has already sent is not undone."""
    return compact(_brief(await gofer_of(call).cancel(run_id)))


async def answer(
    call: Call,
    run_id: str,
    pause_id: str,
    yes: bool,
    comment: Annotated[str, Field(description="Such as the value that it asked for.")] = "",
    wait_seconds: Wait = _WAIT_S,
) -> str:
    """Answer a paused run's question. It is meant for a person: pass on only what the user said."""
    gofer = gofer_of(call)
    await gofer.answer(run_id, pause_id, yes, comment)
    return compact(_brief(await _follow(call, await gofer.get_run(run_id), wait_seconds)))


async def upload_file(
    call: Call, name: str, content: str, encoding: Literal["text", "base64"] = "text"
) -> str:
    """Store a file for a run or a browser to give to a site. Returns the upload's id."""
    try:
        data = (
            content.encode()
            if encoding == "text"
            else b64decode("".join(content.split()), None, True)
        )
    except ValueError:
        raise ToolError(f"content is not valid {encoding}.") from None
    return await gofer_of(call).upload(name, data)


async def list_items(
    call: Call,
    kind: Literal["credentials", "agents", "runs", "sessions"],
    search: Annotated[str, Field(description="Part of a name, title or address.")] = "",
) -> str:
    """The newest stored credentials (never their secrets), saved agents, runs or open browsers."""
    lines: list[str] = []
    async for item in _items(gofer_of(call), kind, search):
        if len(lines) == _ITEMS:
            return "\n".join([*lines, "(There are more: narrow the search.)"])
        lines.append(compact(item))
    hint = " The user adds one with `gofer credentials add`." if kind == "credentials" else ""
    return "\n".join(lines) or f"There are no such {kind}.{hint}"


async def _items(gofer: AsyncGofer, kind: str, search: str) -> AsyncIterator[dict[str, Any]]:
    if kind == "runs":
        async for run in gofer.iterate_runs(search=search):
            at = f"{run.created_at:%F %R}Z"
            yield filled(run_id=run.run_id, title=run.title, status=run.status, at=at)
    elif kind == "agents":
        async for agent in gofer.agents.iterate(search):
            yield filled(agent_id=agent.agent_id, title=agent.title, inputs=agent.input_types)
    else:
        found = await (_credentials(gofer) if kind == "credentials" else _sessions(gofer))
        for item in found:
            if search.casefold() in compact([*item.values()]).casefold():
                yield item


async def _credentials(gofer: AsyncGofer) -> list[dict[str, Any]]:
    return [
        filled(
            credential_id=each.credential_id,
            name=each.name,
            type=each.credential_type,
            username=each.credential.username,
            only_on=each.origins,
        )
        for each in await gofer.credentials.list()
    ]


async def _sessions(gofer: AsyncGofer) -> list[dict[str, Any]]:
    return [
        {"session_id": each.browser_session_id, "until": f"{each.expires_at:%F %R}Z"}
        for each in await gofer.sessions.list()
    ]


async def _follow(call: Call, run: Run, seconds: float) -> Run:
    """Until it ends or has a question. Each event is reported as progress."""
    if run.finished_at or run.pauses or not seconds:
        return run
    gofer, numbers = gofer_of(call), count(1)
    try:
        async with aclosing(gofer.events(run.run_id, timeout_s=seconds)) as events:
            async for event in events:
                if event.run:
                    return event.run
                words = filter(None, [event.label, event.text or event.status])
                await call.report_progress(next(numbers), message=": ".join(words)[:300])
                if event.type == "pause" and (run := await gofer.get_run(run)).pauses:
                    return run
        return await gofer.get_run(run)
    except GoferError as error:
        # Without its id, an assistant would start the job a second time.
        raise ToolError(f"Run {run.run_id} goes on; ask get_run later. {error}") from None


def _brief(run: Run, offset: int = 0) -> dict[str, Any]:
    files = run.downloaded_files
    brief = filled(
        run_id=run.run_id,
        status="retrying" if run.retry_pending else run.status,
        failure_reason=run.failure_reason,
        error_codes=[error.error_code for error in run.errors],
        not_seen_on_any_page=run.untraced[:_ITEMS],
        evidence=[each.value[:200] for each in run.evidence[-3:]],
        files=[{"name": file.filename, "url": file.url} for file in files[:_FILES]],
        more_files=len(files[_FILES:]),
        mode=run.mode,
        questions=[
            filled(pause_id=p.pause_id, question=p.question, yes=p.yes_label, no=p.no_label)
            | filled(browser=p.live_url)
            for p in run.pauses
        ],
    )
    if run.output is not None:
        brief |= _output(run.output, offset)
    if run.failure_category == "model":
        brief["next"] = "open_browser works without Gofer's model."
    elif run.pauses:
        brief["next"] = "Ask the user, then call answer."
    elif not run.finished_at:
        brief["next"] = "It is not over. Call get_run to wait; don't start it again."
    return brief


def _output(output: Any, offset: int) -> dict[str, Any]:
    text, end = compact(output), offset + _OUTPUT_CHARS
    if len(text) <= _OUTPUT_CHARS and not offset:
        return {"output": output}
    more = f"{len(text) - end:,} more characters: get_run with offset {end}." * (len(text) > end)
    return {"part_of_output": text[offset:end]} | filled(rest=more)


def _steps(items: list[TimelineItem]) -> Iterator[str]:
    for item in items:
        block = item.block
        yield f"block {block.label}: {block.failure_reason or block.status}"[:300]
        for action in block.actions:
            failure = f" FAILED: {action['error']}" if action.get("error") else ""
            yield f"{action['summary']}{failure}"[:300]
        yield from _steps(item.children)
