"""Asking the model, through the gateway, for one JSON object."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ValidationError

from gofer_common.contracts import llm
from gofer_common.errors import GoferError
from gofer_common.platform import Platform

T = TypeVar("T")

REPAIRS = 2


class FaultyReplyError(ValueError):
    """The reply can't be used. The message is written for the model."""


class UselessModelError(GoferError):
    category = "model_reply"
    http_status = 502


class CutOffError(GoferError):
    category = "model_output_limit"


class Model:
    def __init__(
        self, platform: Platform, org_id: str, run_id: str | None, route: str | None
    ) -> None:
        self.spent = llm.Spending()
        self._platform = platform
        self._org_id = org_id
        self._run_id = run_id
        self._route = route
        self._deadline_s: float | None = None

    async def check_ready(self) -> None:
        """Raises ModelError if no model is set."""
        if self._deadline_s is None:
            query = llm.RouteQuery(org_id=self._org_id, route=self._route)
            self._deadline_s = (await self._platform.bus.call(llm.ROUTE, query)).deadline_s

    async def ask(
        self,
        purpose: str,
        parts: list[llm.Part],
        read: Callable[[dict[str, Any]], T],
        pure: bool = False,
        whole: bool = False,
        repairs: int = REPAIRS,
    ) -> T:
        """`read` turns the object into the result; what it raises goes back to the model.

        With `whole`, a reply that is cut off raises CutOffError: a shorter one would lose data.
        """
        await self.check_ready()
        repair: list[llm.Part] = []
        for _ in range(1 + repairs):
            prompt = llm.Prompt(
                org_id=self._org_id,
                run_id=self._run_id,
                purpose=purpose,
                route=self._route,
                parts=[*parts, *repair],
                pure=pure and not repair,
            )
            reply = await self._platform.bus.call(llm.COMPLETE, prompt, timeout_s=self._deadline_s)
            self.spent = self.spent.plus(reply.spent)
            if whole and reply.cut_off:
                raise CutOffError("The reply doesn't fit within the model's output limit.")
            try:
                return read(_json_object(reply))
            except ValidationError as error:
                fault = "; ".join(
                    f"{'.'.join(map(str, each['loc']))}: {each['msg']}"
                    for each in error.errors()[:5]
                )
            except FaultyReplyError as error:
                fault = str(error)
            repair = [
                llm.Part(role="assistant", text=reply.text[:4000] or "(empty)"),
                llm.Part(role="user", text=f"That reply was not used: {fault}. Send it corrected."),
            ]
        raise UselessModelError(
            f"The model gave no usable reply in {1 + repairs} tries. The last fault: {fault}. "
            "Try a more capable model."
        )


def _json_object(reply: llm.Completion) -> dict[str, Any]:
    """Fences and prose around the object are ignored. A broken object is never guessed at."""
    if reply.cut_off:
        raise FaultyReplyError("it was cut off at the output limit; make it shorter")
    start = reply.text.find("{")
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply.text, start)[0]
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        detail = f" ({error})" if start >= 0 else ""
        raise FaultyReplyError(f"it is not one valid JSON object{detail}") from None
    return found
