"""The host's side of a running Code block."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from gofer_common.contracts import page_calls
from gofer_common.contracts.actions import Call
from gofer_common.contracts.browser import Outcome
from gofer_common.errors import GoferError
from gofer_common.packing import MAX_BYTES
from gofer_orchestrator.sandbox import jail

TIME_S = 300
_LIMITS = {"RLIMIT_AS": jail.MEMORY_MB * 1024**2, "RLIMIT_NOFILE": 256, "RLIMIT_CORE": 0}
_API = {
    "finders": page_calls.FINDERS,
    "properties": page_calls.PROPERTIES,
    "calls": page_calls.CALLS,
}


class CodeError(GoferError):
    category = "code"


class Said(BaseModel):
    """A line from the guest."""

    call: list[Call] | None = None
    output: dict[str, Any] | None = None
    error: str | None = None
    printed: str = ""


async def run(
    jails: jail.Jails,
    code: str,
    files: dict[str, str],
    variables: dict[str, Any],
    with_fields: dict[str, dict[str, str]],
    only_read: list[str],
    on_call: Callable[[list[Call]], Awaitable[Outcome]],
) -> Said:
    """`with_fields` names the variables whose keys are attributes too, each with its
    placeholders if it is a credential, and `only_read` those that are no output.
    """
    process = await jails.take()
    assert process.stdin and process.stdout and process.stderr
    job = {
        "code": code,
        "files": files,
        "globals": variables,
        "fields": with_fields,
        "only_read": only_read,
        "api": _API,
        "limits": _LIMITS,
    }
    try:
        async with asyncio.timeout(TIME_S) as limit:
            if not await process.stdout.readline():
                cause = (await process.stderr.read(500)).decode(errors="replace").strip()
                raise jail.NoSandboxError.because(f"this host doesn't allow one ({cause})")
            process.stdin.write(to_json(job) + b"\n")
            while (said := await _hear(process.stdout)).call:
                outcome = await on_call(said.call)
                reply = outcome.model_dump(include={"value", "error", "downloads"})
                process.stdin.write(to_json(reply) + b"\n")
            return said
    except TimeoutError:
        if not limit.expired():
            raise
        raise CodeError(f"The code was stopped at its time limit of {TIME_S} s.") from None
    finally:
        process.stdin.close()
        with suppress(ProcessLookupError):
            process.kill()


async def _hear(stdout: asyncio.StreamReader) -> Said:
    try:
        line = await stdout.readline()
    except ValueError:
        raise CodeError(f"The code's output is over the limit of {MAX_BYTES:,} bytes.") from None
    if not line:
        raise CodeError("The code ended its own process, or crashed it.")
    try:
        return Said.model_validate_json(line)
    except ValidationError as error:
        raise CodeError(f"The code's output can't be read: {error.errors()[0]['msg']}.") from None
