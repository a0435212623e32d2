"""Versions of a routine, and their import and approval."""

import asyncio

import pytest

from gofer_common import routines
from gofer_common.contracts.routine import Routine
from tests.api.seeding import routine, step

SIGN_IN = [step("/login", "fill", text="{{login.password}}"), step("/login", commits=True)]


def statuses(api):
    return {item["version"]: item["status"] for item in api.get("/v1/routines").json()}


async def learn(seed, *steps):
    return await routines.save(seed.platform.db, seed.org_id, Routine(**routine(*steps)), "tsk_1")


@pytest.mark.parametrize(
    ("added", "reason"),
    [
        (step("/news"), None),
        (step("/login", commits=True), None),
        (step("/news", "fill", text="{{login.username}}"), None),
        (step("/login", "goto", url="/news"), None),
        (step("https://sso.test/a"), "goes to https://sso.test"),
        (step("/login", "goto", url="https://sso.test/a"), "goes to https://sso.test"),
        (step("/news", "fill", text="{{login.password}}"), "types a secret on /news"),
        (step("/pay", commits=True), "commits on /pay"),
    ],
)
def test_what_makes_a_version_need_approval(added, reason):
    found = routines.widening(Routine(**routine(*SIGN_IN)), Routine(**routine(*SIGN_IN, added)))
    assert found == (reason and f"Unlike the active version, it {reason}.")


async def test_a_wider_version_is_held_until_it_is_approved(api, seed):
    first = await learn(seed, *SIGN_IN)
    second = await learn(seed, *SIGN_IN, step("/news"))
    wider = [*SIGN_IN, step("/pay", commits=True)]
    held = await learn(seed, *wider)

    assert (await learn(seed, *wider)).id == held.id
    assert statuses(api) == {1: "superseded", 2: "active", 3: "held"}
    assert "/pay" in api.get("/v1/routines").json()[0]["held_because"]
    assert (
        await routines.active(seed.platform.db, seed.org_id, Routine(**held.body).task, {})
    ).id == second.id
    assert api.post(f"/v1/routines/{first.id}/approve").status_code == 409

    assert api.post(f"/v1/routines/{held.id}/approve").json()["held_because"] is None
    assert statuses(api) == {1: "superseded", 2: "superseded", 3: "active"}

    assert api.delete(f"/v1/routines/{held.id}").status_code == 204
    assert (
        await routines.active(seed.platform.db, seed.org_id, Routine(**held.body).task, {}) is None
    )


async def test_concurrent_saves_leave_one_active_version(api, seed):
    saved = await asyncio.gather(*(learn(seed, step(f"/{'abcd'[n % 4]}")) for n in range(8)))
    assert sorted({(row.version, row.id) for row in saved})[-1][0] == 4
    assert sorted(statuses(api).values()) == ["active"] + ["superseded"] * 3


async def test_an_import_is_active_at_once_even_if_wider_or_older(api, seed):
    first = await learn(seed, *SIGN_IN)
    api.post("/v1/routines", json=routine(step("/pay", commits=True)))
    assert statuses(api) == {1: "superseded", 2: "active"}

    document = api.get(f"/v1/routines/{first.id}").json()
    assert api.post("/v1/routines", json=document).json()["routine_id"] == first.id
    assert statuses(api) == {1: "active", 2: "superseded"}


def test_a_document_can_move_to_another_host(api):
    document = routine(*SIGN_IN)
    document["task"]["data_schema"] = {"type": "object", "default": None}
    moved = api.post("/v1/routines", json=document, params={"url": "portal.test/start"}).json()

    document["task"]["url"] = "https://portal.test/start"
    assert Routine(**api.get(f"/v1/routines/{moved['routine_id']}").json()) == Routine(**document)


def test_a_broken_document_is_refused_with_its_place(api):
    reply = api.post("/v1/routines", json=routine(step("/a"), step("/b", "fill")))
    assert reply.status_code == 422
    assert reply.json()["detail"][0]["loc"] == ["body", "steps", 1, "action", "fill", "text"]
