import asyncio
from datetime import timedelta

import pytest

from gofer_common.errors import BudgetError
from gofer_common.tables import BudgetHold, OrgCaps, now


async def cap(rig, **caps):
    await rig.platform.db.add(OrgCaps(org_id=rig.run.org_id, set_by="operator", caps={"day": caps}))


@pytest.mark.parametrize(
    "caps", [{"max_model_calls": 1}, {"max_tokens": 1}, {"max_cost_usd": 1e-7}]
)
async def test_of_calls_sent_at_once_only_the_one_that_reaches_the_cap_is_made(rig, caps):
    await cap(rig, **caps)
    replies = await asyncio.gather(*(rig.ask() for _ in range(10)), return_exceptions=True)
    assert sum(isinstance(reply, BudgetError) for reply in replies) == 9
    assert len(rig.provider.received) == len(await rig.rows()) == 1


async def test_a_dead_gateways_hold_expires_and_a_cached_reply_is_free(rig):
    await cap(rig, max_model_calls=1)
    soon = now() + timedelta(seconds=0.3)
    hold = BudgetHold(id="hold_1", org_id=rig.run.org_id, run_ids=[], tokens=1, expires_at=soon)
    await rig.platform.db.add(hold)

    assert (await rig.ask(pure=True)).spent.model_calls == 1
    assert now() > soon
    assert (await rig.ask(pure=True)).spent.model_calls == 0
    with pytest.raises(BudgetError, match="--org NAME"):
        await rig.ask()
