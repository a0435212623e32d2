"""From a home to servers of one's own, and back over that home."""

import asyncio
import json

import pyrage
import pytest
from sqlalchemy import text

from gofer_common import temporal
from gofer_common.db import Database
from gofer_common.tables import Run, now
from tests.support import runs
from tests.support.desk import answer, open_pauses
from tests.support.split import SplitStack, variables
from tests.support.stack import Stack, error_of
from tests.upgrades.make_home import HOMES
from tests.upgrades.shop import Shop

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

FACTS = json.loads((HOMES / "0.1.json").read_text())


def succeeds(stack, *args, **options):
    result = stack.gofer(*args, **options)
    assert result.returncode == 0, result.stderr
    return result


async def execute(settings, statement):
    db = Database(settings.database_url.get_secret_value())
    result = await db.execute(text(statement))
    await db.close()
    return result


async def give_workflow(settings, run_id):
    row = (await execute(settings, f"SELECT * FROM runs WHERE id = '{run_id}'")).mappings().one()
    await temporal.start_run(await temporal.connect(settings), Run(**row))


def test_a_home_moves_to_servers_and_back(tmp_path):
    home, key = Stack(tmp_path / "home"), pyrage.x25519.Identity.generate()
    (identity := tmp_path / "key.txt").write_text(str(key))
    there, back = tmp_path / "there.age", tmp_path / "back.zip"
    succeeds(home, "restore", HOMES / "0.1.zip", "--resume")
    succeeds(home, "backup", there, "--encrypt-to", key.to_public())
    assert home.running is None

    with SplitStack(tmp_path / "servers", replicas=0) as servers:
        env = variables(servers.running.settings)
        for change in ("DROP SCHEMA public CASCADE", "CREATE SCHEMA public"):
            asyncio.run(execute(servers.settings, change))
        restoring = ("restore", there, "--servers", "--identity", identity)
        assert "earlier links" in succeeds(servers, *restoring, "--resume", env=env).stderr
        refusal = error_of(servers.gofer(*restoring, env=env))
        assert all(name in refusal for name in ("database", "bucket", "Vault"))

        rolling_back = ("restore", "--servers", "--rolled-back-to", f"{now():%FT%TZ}")
        held = succeeds(servers, *rolling_back, env=env).stdout.split()
        assert held == [FACTS["paused_run"], FACTS["queued_run"], FACTS["schedule"]]
        succeeds(servers, "backup", back, "--servers", env=env)
        asyncio.run(give_workflow(servers.settings, FACTS["queued_run"]))
        assert "GOFER_TEMPORAL_NAMESPACE" in error_of(servers.gofer(*rolling_back, env=env))

    assert "a home of its own" in succeeds(home, "restore", back, "--replace").stderr
    [aside] = home.home.glob("replaced-*")
    succeeds(Stack(aside), "backup", tmp_path / "aside.zip")
    with Shop() as shop, home, home.client(home.api_key) as api:
        [question] = open_pauses(api, FACTS["queued_run"])  # not one for each restore
        answer(api, FACTS["queued_run"], question, "no")
        assert runs.wait(api, FACTS["queued_run"])["status"] == "completed"
        assert shop.desk.orders == ["queued"]
        asyncio.run(execute(home.settings, "UPDATE alembic_version SET version_num = '9999'"))
    assert "its tables are at revision 9999" in home.gofer("up", "--port", 0).stderr
