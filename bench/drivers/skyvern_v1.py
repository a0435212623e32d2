"""Skyvern's engine 1.0, the default of its SDK: slower than 3.0, but with shorter prompts."""

from __future__ import annotations

from . import skyvern


class Driver(skyvern.Driver):
    dialect = "skyvern_v1"
    engine = "skyvern-1.0"
