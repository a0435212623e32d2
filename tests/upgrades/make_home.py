"""Stores a home as this version leaves it: `python -m tests.upgrades.make_home NAME`.

Run it once for each release. A home that is stored is never made again.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.desk import open_pause
from tests.support.model import ScriptedModel
from tests.support.stack import Stack
from tests.upgrades.shop import Shop

HOMES = Path(__file__).with_name("homes")


def post(api, path, **body):
    return api.post(path, json=body).raise_for_status().json()


def fill(stack, api, shop):
    desk, portal = shop.desk, shop.portal
    login = portal.credential(api, "ada")
    bill = block("file_download", "bill", navigation_goal="Download the newest bill")
    bills = agents.save(api, [portal.login(), bill], [parameter("login", "credential_id")])
    finished = agents.complete(api, bills, login=login)["run_id"]
    profile = post(api, "/v1/browser_profiles", name="portal", workflow_run_id=finished)
    schedule = post(
        api,
        f"/v1/agents/{bills}/schedules",
        cron_expression="0 7 1 1 *",
        timezone="Europe/Paris",
        parameters={"login": login},
    )

    is_last = {"criteria": {"expression": "{{ current_value == 'last' }}"}}
    body = [
        block(
            "conditional",
            "which",
            branch_conditions=[
                is_last | {"next_block_label": "ask"},
                {"is_default": True, "next_block_label": "order"},
            ],
        ),
        block("human_interaction", "ask", timeout_seconds=600, next_block_label="order"),
        desk.order(),
    ]
    each = block("for_loop", "each", loop_variable_reference="items", loop_blocks=body)
    blocks = [desk.enter() | {"next_block_label": "each"}, each]
    hook = f"{desk.site.url}/hook"
    orders = agents.save(
        api, blocks, [parameter("items", "json")], webhook_callback_url=hook, version=2
    )
    paused = agents.start(api, orders, items=["first", "second", "last"])
    open_pause(api, paused)
    assert desk.orders == ["first", "second"]
    stack.set_quotas("default", concurrent_runs=0)
    queued = agents.start(api, orders, items=["queued"])
    return {
        "bills_agent": bills,
        "orders_agent": orders,
        "credential": login,
        "profile": profile["browser_profile_id"],
        "schedule": schedule["schedule"]["workflow_schedule_id"],
        "finished_run": finished,
        "paused_run": paused,
        "queued_run": queued,
        "storage_mb": api.get("/v1/quotas").json()["used"]["storage_mb"],
        "portal_sessions": portal.sessions,
    }


def main(name):
    model = ScriptedModel()
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model.url}
    with tempfile.TemporaryDirectory() as folder, Shop() as shop:
        model.brain = shop.brain
        with Stack(Path(folder) / "home", env) as stack, stack.client(stack.api_key) as api:
            facts = fill(stack, api, shop)
            saved = stack.gofer("backup", HOMES / f"{name}.zip")
            assert saved.returncode == 0, saved.stderr
    (HOMES / f"{name}.json").write_text(json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
