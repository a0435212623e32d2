"""JSON values of any size: small ones stay in their row, large ones go to the store."""

import asyncio
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from gofer_common.errors import InvalidError
from gofer_common.store import Store

Packed = dict[str, Any]  # {"value": ...}, or {"key": ..., "size": ...}

MAX_BYTES = 100 * 1024**2
_INLINE_BYTES = 128 * 1024


@dataclass(frozen=True)
class Encoded:
    """A value that is JSON already, so that a large one isn't built only to be written again."""

    payload: bytes


def _encode(value: Any) -> bytes:
    """`value`, or a member of it if it is an object, may be Encoded."""
    if isinstance(value, Encoded):
        return value.payload
    if isinstance(value, dict) and any(isinstance(each, Encoded) for each in value.values()):
        pieces = [p for k, v in value.items() for p in (b",", to_json(k), b":", _encode(v))]
        return b"".join([b"{", *pieces[1:], b"}"])
    return to_json(value, inf_nan_mode="null")


async def pack(store: Store, org_id: str, run_id: str, value: Any) -> Packed:
    payload = _encode(value)
    if len(payload) > MAX_BYTES:
        raise InvalidError(f"The output is {len(payload):,} bytes; the limit is {MAX_BYTES:,}.")
    if len(payload) <= _INLINE_BYTES:
        return {"value": from_json(payload)}
    stored = await store.put(org_id, run_id, "value", "value.json", payload)
    return {"key": stored.key, "size": stored.size}


async def unpack(store: Store, packed: Packed | None) -> Any:
    if packed is None or "key" not in packed:
        return packed and packed["value"]
    return await asyncio.to_thread(from_json, await store.read(packed["key"]))
