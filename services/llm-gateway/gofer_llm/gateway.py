"""Answers a prompt: from the cache or a route's models, for as long as its run wants it."""

import asyncio
import base64
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from sqlalchemy import bindparam, or_, select
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col

from gofer_common import config
from gofer_common.config_names import MODEL_KEY_NAMES
from gofer_common.contracts.llm import Completion, Prompt, RouteInfo, RouteQuery, Spending
from gofer_common.errors import (
    BudgetError,
    InvalidError,
    ModelError,
    NotFoundError,
    SupersededError,
)
from gofer_common.ids import new_id
from gofer_common.metrics import Metrics
from gofer_common.platform import Platform
from gofer_common.tables import Artifact, ConfigValue, ModelCall, Run
from gofer_llm import cache, own_models, retries, routes
from gofer_llm.calls import Answer, Call
from gofer_llm.loader import Loader
from gofer_llm.meter import Meter
from gofer_llm.routes import Target

MAX_PICTURE_BYTES = 20_000_000
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
_WATCH_S = 0.5
_OWN_WORK_S = 120  # allowed for importing LiteLLM, and for reading keys and pictures
_HAS_ENDED = select(
    or_(col(Run.finished_at).is_not(None), col(Run.cancel_requested_at).is_not(None))
).where(col(Run.org_id) == bindparam("org_id"), col(Run.id) == bindparam("run_id"))


class Gateway:
    def __init__(self, platform: Platform, loader: Loader) -> None:
        self._platform = platform
        self._db = platform.db
        self._loader = loader
        self._keys: dict[str, str] = {}  # by digest

    async def is_configured(self) -> bool:
        return routes.is_configured(_values(await config.current(self._db)))

    async def route(self, query: RouteQuery) -> RouteInfo:
        settings = _values(await config.current(self._db))
        targets = await self._targets(query, settings)
        longest_s = retries.longest_s(len(targets), routes.timeout_s(settings))
        return RouteInfo(models=[t.model for t in targets], deadline_s=longest_s + _OWN_WORK_S)

    async def complete(self, prompt: Prompt) -> Completion:
        started, metrics = time.monotonic(), self._platform.telemetry.metrics
        with self._platform.telemetry.span("llm.call", purpose=prompt.purpose) as span:
            meter = Meter(self._db, prompt)
            try:
                answer = await self._while_wanted(prompt, meter)
                row = _model_call(prompt, answer, time.monotonic() - started)
                await meter.record(row, answer.is_own)
            except (ModelError, BudgetError) as error:
                metrics.model_calls.add(1, {"outcome": error.category})
                raise
            finally:
                await meter.release()
            span.set_attributes(_usage(row))
        _count(metrics, row)
        cut_off = answer.finish_reason == "length"
        used = row.model_dump(include=set(Spending.model_fields), exclude_none=True)
        spent = Spending() if row.from_cache else Spending(model_calls=1, **used)
        return Completion(text=answer.text, model=answer.model, cut_off=cut_off, spent=spent)

    async def _targets(self, asked: RouteQuery | Prompt, settings: dict[str, str]) -> list[Target]:
        own = await own_models.find(self._platform, asked.org_id, asked.route)
        return [own] if own else routes.resolve(settings, asked.route)

    async def _while_wanted(self, prompt: Prompt, meter: Meter) -> Answer:
        await self._check_run(prompt)
        answering = asyncio.create_task(self._answer(prompt, meter))
        try:
            while not (await asyncio.wait([answering], timeout=_WATCH_S))[0]:
                # A reply that is being paid for outlives a hiccup of the database.
                with suppress(SQLAlchemyError, OSError):
                    await self._check_run(prompt)
            return answering.result()
        finally:
            answering.cancel()

    async def _check_run(self, prompt: Prompt) -> None:
        if prompt.run_id is None:
            return
        run = {"org_id": prompt.org_id, "run_id": prompt.run_id}
        has_ended = (await self._db.execute(_HAS_ENDED, run)).scalar()
        if has_ended is None:
            raise NotFoundError(f"There is no run {prompt.run_id}.")
        if has_ended:
            raise SupersededError(f"The run {prompt.run_id} was canceled or has ended.")

    async def _answer(self, prompt: Prompt, meter: Meter) -> Answer:
        rows = await config.current(self._db)
        settings = _values(rows)
        targets = await self._targets(prompt, settings)
        artifacts = await self._artifacts(prompt)
        entry = cache.entry_id(prompt, targets, artifacts) if prompt.pure else None
        if entry and (cached := await cache.recall(self._db, prompt.org_id, entry)):
            return cached

        pictures = {name: await self._data_url(artifact) for name, artifact in artifacts.items()}
        if targets[0].own:
            keys = await own_models.open_key(self._platform, prompt.org_id, targets[0])
        else:
            keys = await self._open_keys(rows)
        post = partial(own_models.post, self._platform)
        call = Call(prompt, pictures, keys, routes.timeout_s(settings), post)
        providers = await self._loader.providers()
        await meter.admit()
        answer = await retries.first_answer(targets, partial(providers.attempt, call))
        if entry:
            await cache.remember(self._db, prompt.org_id, entry, answer)
        return answer

    async def _artifacts(self, prompt: Prompt) -> dict[str, Artifact]:
        return {
            part.image_id: await self._db.get(Artifact, prompt.org_id, part.image_id, "picture")
            for part in prompt.parts
            if part.image_id
        }

    async def _data_url(self, artifact: Artifact) -> str:
        if artifact.content_type not in _PICTURE_TYPES or artifact.size > MAX_PICTURE_BYTES:
            raise InvalidError(
                f"{artifact.filename} can't be shown to a model: it must be a PNG, JPEG, WebP or "
                f"GIF picture of at most {MAX_PICTURE_BYTES:,} bytes."
            )
        content = base64.b64encode(await self._platform.store.read(artifact.key)).decode()
        return f"data:{artifact.content_type};base64,{content}"

    async def _open_keys(self, rows: Mapping[str, ConfigValue]) -> dict[str, str]:
        """All at the start, so that a key changed during the call can't reach the old address."""
        sealed = [rows[name] for name in MODEL_KEY_NAMES if name in rows]
        self._keys = {
            row.value: self._keys.get(row.value) or await config.secret(self._platform, row)
            for row in sealed
        }
        return {row.name: self._keys[row.value] for row in sealed}


def _values(rows: Mapping[str, ConfigValue]) -> dict[str, str]:
    return {name: row.value for name, row in rows.items()}


def _model_call(prompt: Prompt, answer: Answer, seconds: float) -> ModelCall:
    return ModelCall(
        id=new_id("mc"),
        org_id=prompt.org_id,
        run_id=prompt.run_id,
        purpose=prompt.purpose,
        model=answer.model,
        input_tokens=answer.input_tokens,
        cached_input_tokens=answer.cached_input_tokens,
        output_tokens=answer.output_tokens,
        cost_usd=answer.cost_usd,
        seconds=seconds,
        from_cache=answer.from_cache,
    )


def _count(metrics: Metrics, row: ModelCall) -> None:
    metrics.model_calls.add(1, {"outcome": "cached" if row.from_cache else "ok"})
    if not row.from_cache:
        metrics.model_duration.record(row.seconds)
        metrics.model_cost.add(row.cost_usd or 0)
        for kind in ("input", "cached_input", "output"):
            metrics.model_tokens.add(getattr(row, f"{kind}_tokens"), {"kind": kind})


def _usage(row: ModelCall) -> dict[str, str | float]:
    """Under OpenTelemetry's names for model calls, where it has one."""
    cost = {} if row.cost_usd is None else {"gofer.cost_usd": row.cost_usd}
    return {
        "gen_ai.response.model": row.model,
        "gen_ai.usage.input_tokens": row.input_tokens,
        "gen_ai.usage.cache_read.input_tokens": row.cached_input_tokens,
        "gen_ai.usage.output_tokens": row.output_tokens,
        "gofer.from_cache": row.from_cache,
        **cost,
    }
