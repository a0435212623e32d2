"""Stacks that are killed, restarted and stopped. Each test has its own, so each checks much."""

import asyncio
import json
import os
import signal
import stat
from contextlib import suppress

import httpx
import psutil
import pytest

from gofer_common import events, temporal
from gofer_common.contracts import vault
from gofer_common.platform import connect
from tests.support import runs
from tests.support.model import done
from tests.support.stack import Stack, alive, wait_for

MODEL_KEY = "key-kept-in-vault"
FILE = b"kept in MinIO"


def family(stack):
    process = psutil.Process(stack.process.pid)
    return [process, *process.children(recursive=True)]


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def healthy(stack):
    return httpx.get(f"{stack.base_url}/healthz", trust_env=False).status_code == 200


class Keepsakes:
    """One thing stored in each server."""

    def __init__(self, stack):
        self.stack = stack
        self.api_key = stack.new_org()
        name = "saved/OPENAI_API_KEY/keepsake"
        self.secret = vault.SecretRef(org_id=vault.PLATFORM, kind="config", name=name)
        asyncio.run(self._store())

    async def _store(self):
        async with connect(self.stack.settings, "test") as platform:
            seal = vault.Seal(**self.secret.model_dump(), fields={"value": MODEL_KEY})
            await platform.bus.call(vault.SEAL, seal)
            self.file = await platform.store.put("o_1", None, "upload", "kept.txt", FILE)
            await platform.bus.connection.jetstream().publish(events.subject("o_1", "r_1"), b"told")
        client = await temporal.connect(self.stack.settings)
        await client.start_workflow("Kept", id="kept", task_queue="nobody-polls-this")

    def check(self):
        with self.stack.client(self.api_key) as api:
            assert api.get("/v1/credentials").status_code == 200
        asyncio.run(self._check())

    async def _check(self):
        async with connect(self.stack.settings, "test") as platform:
            request = vault.ConfigSecret(org_id=vault.PLATFORM, name=self.secret.name)
            assert (await platform.bus.call(vault.PROVIDER_KEY, request)).value == MODEL_KEY
            assert await platform.store.read(self.file.key) == FILE
            jetstream = platform.bus.connection.jetstream()
            told = await jetstream.get_last_msg(events.STREAM, events.subject("o_1", "r_1"))
            assert told.data == b"told"
        client = await temporal.connect(self.stack.settings)
        assert (await client.get_workflow_handle("kept").describe()).workflow_type == "Kept"


def test_data_survives_every_way_of_ending_and_no_child_does(tmp_path, stack, model, site):
    closed = tmp_path / "closed to others"
    closed.mkdir(mode=0o700)
    with Stack(closed / "home {1...4}") as second:
        assert healthy(stack) and healthy(second), "two homes coexist"
        keepsakes = Keepsakes(second)
        first_key = second.api_key

        site["/"] = "<h1>Open all day</h1>"
        model.brain = lambda view: done("Open all day")
        second.configure(GOFER_MODEL="scripted", GOFER_MODEL_BASE_URL=model.url)
        with second.client(first_key) as api:
            runs.complete(api, "When is it open?", site.url)
        processes = family(second)
        assert any("chrom" in process.name() for process in alive(processes))
        second.kill()
        wait_for(lambda: not alive(processes), "the orphans to end", seconds=10)
        assert json.loads(second.gofer("status", "--json").stdout)["status"] == "stopped"
        second.start()
        keepsakes.check()
        assert second.api_key == first_key

        kill_all(family(second))
        second.process.wait()
        (second.home / "client.json").unlink()
        second.start()
        keepsakes.check()
        with second.client(second.api_key) as api:
            runs.complete(api, "When is it open?", site.url)

        processes = family(second)
        assert second.stop() == 0
        assert alive(processes) == []
        assert "Traceback" not in second.output.read_text()
    assert stat.S_IMODE(closed.stat().st_mode) == 0o700
    assert healthy(stack)


@pytest.mark.slow
def test_a_server_that_dies_is_restarted_until_it_cannot_be(tmp_path):
    with Stack(tmp_path / "home") as stack:
        keepsakes = Keepsakes(stack)
        before = stack.running.servers
        for server in before.values():
            os.kill(server["pid"], signal.SIGKILL)

        def all_back():
            log = (stack.home / "logs" / "gofer.log").read_text()
            return all(log.count(f"{name} is ready on port") == 2 for name in before)

        def works():
            with suppress(AssertionError, httpx.TransportError):  # until NATS clients reconnect
                return stack.new_org()

        wait_for(all_back, "the servers to restart")
        wait_for(works, "the services to reconnect")
        keepsakes.check()
        assert "vault was killed by signal 9; starting it again" in stack.output.read_text()
        assert all(stack.running.servers[name]["pid"] != before[name]["pid"] for name in before)

        processes = family(stack)
        (stack.home / "vault-key.json").unlink()
        os.kill(stack.running.servers["vault"]["pid"], signal.SIGKILL)
        assert stack.process.wait(60) == 1
        last_line = stack.output.read_text().splitlines()[-1]
        assert last_line.startswith("error: ") and "vault-key.json is missing" in last_line
        assert alive(processes) == []


@pytest.mark.slow
def test_servers_whose_keeper_was_killed_too_are_ended_by_the_next_start(tmp_path):
    with Stack(tmp_path / "home") as stack:
        keepsakes = Keepsakes(stack)
        processes = family(stack)
        keeper = psutil.Process(os.getpgid(stack.running.servers["nats"]["pid"]))
        for process in (processes[0], keeper):
            process.suspend()  # so that neither acts on the other's death
        kill_all([keeper, processes[0]])
        stack.process.wait()
        stack.start()
        assert alive(processes) == []
        keepsakes.check()


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["postgres/PG_VERSION", "temporal/temporal.db", "vault/storage"])
def test_a_first_start_that_was_killed_is_begun_again(tmp_path, sign):
    stack = Stack(tmp_path / "home")
    stack.launch()
    try:
        wait_for((stack.home / "data" / sign).exists, sign)
    finally:
        stack.kill()
    with stack:
        Keepsakes(stack).check()
