"""The llm-gateway's method."""

from typing import Literal

from gofer_common.bus import Message, Method, Request


class Part(Message):
    role: Literal["system", "user", "assistant"]
    text: str
    image_id: str | None = None  # an artifact of this organization; pictures don't fit the bus
    image_required: bool = False  # a model that can't see it fails, and isn't asked without it
    stable: bool = False  # the prompt up to here repeats, so a provider may cache it


class Prompt(Request):
    run_id: str | None  # None for a call that an editor asks for
    purpose: str  # "step", "validate", ...
    route: str | None = None
    parts: list[Part]
    json_object: bool = True  # ask for one JSON object, where the provider can enforce it
    pure: bool = False  # the reply depends on the prompt alone, so the tenant's cache may serve it


class Spending(Message):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0  # of the calls whose model has a known price

    def plus(self, other: "Spending", sign: int = 1) -> "Spending":
        """No part goes below zero."""
        return Spending(**{n: max(0, round(v + sign * getattr(other, n), 8)) for n, v in self})


class Completion(Message):
    text: str
    model: str
    cut_off: bool = False  # the reply reached the model's output limit
    spent: Spending = Spending()


class RouteQuery(Request):
    route: str | None = None


class RouteInfo(Message):
    models: list[str]
    deadline_s: float  # the longest that COMPLETE can take on this route, with every retry


# Raises ModelError, naming the setting to change, if the route has no usable model.
ROUTE = Method("llm", "route", RouteQuery, RouteInfo)
COMPLETE = Method("llm", "complete", Prompt, Completion)
