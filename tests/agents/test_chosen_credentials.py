"""A credential that a loop item names, or that a run takes from a pool."""

import asyncio
import uuid

from sqlmodel import update

from gofer_common.db import Database
from gofer_common.tables import Run
from tests.support import agents
from tests.support.agents import block, parameter


def credential(api, name, password, *origins):
    body = {"name": name, "credential_type": "password", "origins": origins}
    body["credential"] = {"username": "ada", "password": password}
    return api.post("/v1/credentials", json=body).json()["credential_id"]


def send(url):
    return block("http_request", "send", method="POST", url=url, body={"p": "{{ login.password }}"})


def login(credential_id, **fields):
    return {
        "parameter_type": "credential",
        "key": "login",
        "credential_id": credential_id,
        **fields,
    }


def test_an_item_names_its_credential_which_stays_on_its_origins(stack, api, site):
    site["POST /in"] = "ok"
    tag = uuid.uuid4().hex
    credential(api, f"North {tag}", "north-secret", site.url)
    by_id = credential(api, f"twin {tag}", "south-secret", site.url)
    credential(api, f"twin {tag}", "other-secret", site.url)
    credential(api, f"loose {tag}", "loose-secret")
    credential(api, f"far {tag}", "far-secret", "https://far.example")
    with stack.client(stack.new_org()) as stranger:
        foreign = credential(stranger, "theirs", "foreign-secret", site.url)
    loop = block("for_loop", "each", loop_over_parameter_key="rows", next_loop_on_failure=True)
    loop["loop_blocks"] = [send(f"{site.url}/in")]
    agent = agents.save(api, [loop], [parameter("rows", "json"), login("{{ current_value.who }}")])
    faults = {
        f"twin {tag}": "Give its id",
        f"loose {tag}": "lists no origins",
        f"far {tag}": "https://far.example",
        foreign: "There is no credential",
        "": "is blank",
    }

    run = agents.run(api, agent, rows=[{"who": w} for w in (f" north {tag} ", *faults, by_id)])

    assert [r.body.replace(b" ", b"") for r in site.received("/in")] == [
        b'{"p":"north-secret"}',
        b'{"p":"south-secret"}',
    ]
    for [item], reason in zip(run["output"]["each_output"][1:-1], faults.values(), strict=True):
        assert reason in item["output_value"]["failure_reason"]


def test_runs_take_turns_with_a_pool(api, site):
    site["POST /in"] = "ok"
    ids = [credential(api, "pooled", f"secret-{n}") for n in "ab"]
    agent = agents.save(api, [send(f"{site.url}/in")], [login(ids[0], credential_ids=ids)])
    for _ in range(3):
        agents.complete(api, agent)
    assert [r.body[-3:-2] for r in site.received("/in")] == [b"a", b"b", b"a"]


def test_a_rejected_login_gives_way_to_its_fallback(stack, api, site):
    first, second = (credential(api, "spare", f"secret-{n}") for n in "ab")

    async def reject():
        db = Database(stack.settings.database_url.get_secret_value())
        await db.execute(update(Run).where(Run.agent_id == agent).values(rejected_logins=[first]))
        await db.close()

    site["POST /in"] = lambda _: asyncio.run(reject()) or "ok"
    blocks = [send(f"{site.url}/in"), send(f"{site.url}/in") | {"label": "again"}]
    agent = agents.save(api, blocks, [login(first, fallback_credential_ids=[second])])
    agents.complete(api, agent)
    assert [r.body[-3:-2] for r in site.received("/in")] == [b"a", b"b"]
