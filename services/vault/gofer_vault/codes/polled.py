"""Asking a tenant's TOTP URL for a code."""

import asyncio
import json

from gofer_common import webhooks
from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import InvalidError, UnreachableError
from gofer_common.platform import Platform
from gofer_common.tables import Run

_MAX_BYTES = 1_000_000


async def ask(platform: Platform, run: Run, url: str) -> str:
    """What it answered, or nothing. UnreachableError means "not yet" too, and says why."""
    named = {"workflow_run_id": run.id, "workflow_permanent_id": run.agent_id}
    payload = json.dumps(named if run.agent_id else {"task_id": run.id}, separators=(",", ":"))
    headers = await webhooks.signed_headers(platform, run, payload.encode())
    try:
        async with (
            guarded_client(platform, "Asking the TOTP URL") as client,
            asyncio.timeout(webhooks.TIMEOUT_S),
            client.stream("POST", url, content=payload, headers=headers) as reply,
        ):
            if reply.status_code != 200:
                raise UnreachableError(f"The TOTP URL answered {reply.status_code}.")
            parts = chunks(reply, _MAX_BYTES, " It came from the TOTP URL.")
            body = b"".join([part async for part in parts])
    except TimeoutError:
        raise UnreachableError(f"The TOTP URL gave no answer in {webhooks.TIMEOUT_S} s.") from None
    try:
        return str(json.loads(body).get("verification_code") or "")
    except (ValueError, AttributeError, RecursionError):
        raise InvalidError(
            'The TOTP URL answered 200, but not with JSON such as {"verification_code": "123456"}.'
        ) from None
