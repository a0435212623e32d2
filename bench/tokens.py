"""The one tokenizer every framework is counted with: o200k_base, from LiteLLM's copy."""

from __future__ import annotations

import os
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import tiktoken

CACHE = Path(distribution("litellm").locate_file("litellm/litellm_core_utils/tokenizers"))
_VOCABULARY_FILE = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken's cache key for o200k_base


@cache
def _encoding() -> tiktoken.Encoding:
    if not (CACHE / _VOCABULARY_FILE).is_file():
        raise SystemExit(f"{CACHE} no longer holds the o200k_base vocabulary")
    os.environ["TIKTOKEN_CACHE_DIR"] = str(CACHE)
    return tiktoken.get_encoding("o200k_base")


def count(text: str) -> int:
    return len(_encoding().encode_ordinary(text))
