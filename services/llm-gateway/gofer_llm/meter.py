"""Lets a model call begin only within its budgets, and records what it spent.

A call under way holds a generous guess at its size. Another call waits while those holds could
reach a cap, so that parallel calls, in any gateway, go past it by no more than serial ones would.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col

from gofer_common import budgets
from gofer_common.contracts.budget import ASSUMED_USD_PER_TOKEN
from gofer_common.contracts.llm import Prompt
from gofer_common.db import Database, lock
from gofer_common.errors import BudgetError
from gofer_common.ids import new_id
from gofer_common.tables import BudgetHold, ModelCall, now

_LEASE = timedelta(seconds=15)
_LOOK_AGAIN_S = 0.25
_CHARS_PER_TOKEN = 2
_PICTURE_TOKENS = 2000
_REPLY_TOKENS = 2000
_HELD_USD_PER_TOKEN = 25e-6


class Meter:
    """For one call."""

    def __init__(self, db: Database, prompt: Prompt) -> None:
        self._db = db
        self._prompt = prompt
        self._hold_id = new_id("hold")
        self._renewing: asyncio.Task[None] | None = None

    async def admit(self) -> None:
        """Raises BudgetError at a cap."""
        while not await self._try_to_hold():  # noqa: ASYNC110  # other processes hold too
            await asyncio.sleep(_LOOK_AGAIN_S)
        self._renewing = asyncio.create_task(self._renew())

    async def record(self, call: ModelCall, is_own: bool) -> None:
        tokens = call.input_tokens + call.output_tokens
        cost = tokens * ASSUMED_USD_PER_TOKEN if call.cost_usd is None else call.cost_usd
        spent = {
            "cost_usd": cost,
            "tokens": tokens,
            "model_calls": 1,
            "own_cost_usd": cost * is_own,
        }
        async with self._db.transaction() as session:
            await session.exec(insert(ModelCall).values(call.model_dump()))
            if not call.from_cache:
                await session.exec(budgets.add_to_today(call.org_id, **spent))

    async def release(self) -> None:
        if self._renewing:
            self._renewing.cancel()
            gone = (col(BudgetHold.id) == self._hold_id) | (col(BudgetHold.expires_at) < now())
            with suppress(SQLAlchemyError, OSError):  # it then expires
                await self._db.execute(
                    delete(BudgetHold).where(col(BudgetHold.org_id) == self._prompt.org_id, gone)
                )

    async def _try_to_hold(self) -> bool:
        org_id = self._prompt.org_id
        live = select(BudgetHold).where(
            col(BudgetHold.org_id) == org_id, col(BudgetHold.expires_at) > now()
        )
        async with self._db.transaction() as session:
            await lock(session, f"{org_id}/budget")
            connection = await session.connection()
            # Before the sums: a call is recorded and then released, so none is missed.
            holds = (await connection.execute(live)).all()
            of_runs = await budgets.of_run(connection, org_id, self._prompt.run_id)
            caps = await budgets.of_organization(connection, org_id) + of_runs
            if reached := next((cap for cap in caps if cap.is_reached), None):
                raise BudgetError(reached.refusal())
            for cap in caps:
                sizes = [hold.tokens for hold in holds if cap.set_by or cap.scope in hold.run_ids]
                if cap.used + _held(sizes).get(cap.measure, 0) >= cap.limit:
                    return False
            hold = BudgetHold(
                id=self._hold_id,
                org_id=org_id,
                run_ids=list({cap.scope for cap in of_runs}),
                tokens=_guess_tokens(self._prompt),
                expires_at=now() + _LEASE,
            )
            session.add(hold)
        return True

    async def _renew(self) -> None:
        mine = update(BudgetHold).where(col(BudgetHold.id) == self._hold_id)
        while True:
            await asyncio.sleep(_LEASE.total_seconds() / 3)
            with suppress(SQLAlchemyError, OSError):
                await self._db.execute(mine.values(expires_at=now() + _LEASE))


def _held(sizes: list[int]) -> dict[str, float]:
    tokens = sum(sizes)
    return {"cost_usd": tokens * _HELD_USD_PER_TOKEN, "tokens": tokens, "model_calls": len(sizes)}


def _guess_tokens(prompt: Prompt) -> int:
    return _REPLY_TOKENS + sum(
        len(part.text) // _CHARS_PER_TOKEN + _PICTURE_TOKENS * bool(part.image_id)
        for part in prompt.parts
    )
