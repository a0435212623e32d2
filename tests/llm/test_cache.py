import pytest
from sqlalchemy import update

from gofer_common.contracts.llm import Part
from gofer_common.db import owned
from gofer_common.tables import CachedReply, now
from gofer_llm import cache
from tests.llm.provider import Say
from tests.support.scratch import add_run


@pytest.fixture(autouse=True)
def numbered_replies(provider):
    provider.script = [Say(str(number)) for number in range(10)]


async def test_a_pure_call_is_answered_again_for_free(rig):
    same_org = await add_run(rig.platform, rig.run.org_id)
    assert (await rig.ask(pure=True, run=same_org)).text == (await rig.ask(pure=True)).text == "0"
    [row] = await rig.rows()
    assert (row.from_cache, row.input_tokens, row.cost_usd) == (True, 0, 0)


async def test_any_difference_asks_the_model(rig):
    replies = [
        await rig.ask(),
        await rig.ask(pure=True),
        await rig.ask(),
        await rig.ask(pure=True, run=await add_run(rig.platform)),
        await rig.ask(pure=True, json_object=False),
        await rig.ask(Part(role="user", text="Another."), pure=True),
    ]
    await rig.configure(GOFER_MODEL="another-model")
    replies.append(await rig.ask(pure=True))
    assert [reply.text for reply in replies] == list("0123456")


@pytest.mark.parametrize("broken", [Say('{"a', cut_off=True), Say("")])
async def test_a_broken_reply_is_not_kept(rig, broken):
    rig.provider.script = [broken, Say("whole")]
    await rig.ask(pure=True)
    assert (await rig.ask(pure=True)).text == "whole"


async def test_an_old_reply_is_replaced_or_purged(rig):
    db, kept = rig.platform.db, owned(CachedReply, rig.run.org_id)
    age = update(CachedReply).values(created_at=now() - cache.KEEP)
    await rig.ask(pure=True)
    await db.execute(age)
    assert [(await rig.ask(pure=True)).text for _ in range(2)] == ["1", "1"]
    await cache.purge(db)
    assert len(await db.all(kept)) == 1
    await db.execute(age)
    await cache.purge(db)
    assert await db.all(kept) == []
