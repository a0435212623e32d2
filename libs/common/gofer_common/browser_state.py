"""A browser's state, encrypted in the store with its organization's key."""

import json
import os
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from minio.error import S3Error
from pydantic import BaseModel, Field

from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.platform import Platform

_NONCE_BYTES = 12


class State(BaseModel, hide_input_in_errors=True):
    format: int = 2
    cookies: list[Any] = []
    storage: dict[str, Any] = {}  # by origin: its `local` and `session` storage
    databases: dict[str, Any] = {}  # by origin: IndexedDB, as Playwright writes it
    url: str = "about:blank"
    lines: list[str] = []
    fields: list[list[Any]] = []
    typed: list[Any] = []  # see Secrets.typed
    # Secrets that a restored page may show, and that the next run has no right to ask for.
    hidden: list[str] = Field([], repr=False)
    accounts: dict[str, dict[str, str]] = {}  # by start page's origin: see `UseAccount.logins`
    signed_in: bool = False  # the run typed a secret
    signed_out: bool = False


class States:
    def __init__(self, platform: Platform, org_id: str) -> None:
        self._platform = platform
        self._org_id = org_id
        self._cipher: AESGCM | None = None

    async def read(self, key: str) -> State | None:
        try:
            sealed = await self._platform.store.read(key)
        except S3Error as error:
            if error.code != "NoSuchKey":
                raise
            return None
        nonce, rest = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        return State(**json.loads((await self._key()).decrypt(nonce, rest, key.encode())))

    async def write(self, key: str, state: State) -> None:
        # Not pydantic's JSON, which refuses the lone surrogates that a page may store.
        nonce, plain = os.urandom(_NONCE_BYTES), json.dumps(state.model_dump()).encode()
        sealed = (await self._key()).encrypt(nonce, plain, key.encode())
        await self._platform.store.write(key, nonce + sealed)

    async def _key(self) -> AESGCM:
        if self._cipher is None:
            key = await self._platform.bus.call(vault.DATA_KEY, Request(org_id=self._org_id))
            self._cipher = AESGCM(bytes.fromhex(key.value))
        return self._cipher


def last_key(org_id: str, owner_id: str) -> str:
    """Where a run, or a kept session, leaves its state as it ends."""
    return f"{org_id}/{owner_id}/checkpoints/last"
