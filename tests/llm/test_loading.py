"""When LiteLLM is imported, and what importing it may do."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from gofer_common import config
from gofer_common.contracts.llm import RouteQuery
from gofer_common.errors import ModelError
from gofer_common.platform import connect
from gofer_llm import service
from gofer_llm.gateway import Gateway

# Stops any connection before it is made, so that a regression can't reach another host.
FRESH_PROCESS = """
import asyncio, json, os, sys
sockets = []
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        sockets.append(repr(arguments))
        raise OSError("no connections in this test")
sys.addaudithook(guard)
import gofer_llm.service
early = "litellm" in sys.modules
asyncio.run(gofer_llm.service.Loader().providers())
print(json.dumps({"early": early, "sockets": sockets, "environment": dict(os.environ)}))
"""


class WatchedLoader:
    def __init__(self):
        self.asked = asyncio.Event()

    async def providers(self):
        self.asked.set()


def test_the_import_is_late_silent_offline_and_deaf_to_the_environment(tmp_path):
    (tmp_path / ".env").write_text("OPENAI_API_KEY=stray\nGOFER_ALLOW_HOSTS=stray\n")
    strays = ["OPENAI_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "GROQ_API_BASE", "LITELLM_LOG"]
    environment = {
        "PATH": os.environ["PATH"],
        "GOFER_MODEL_BASE_URL": "kept",
        "GROQ_API_KEY": "kept",
        **dict.fromkeys(strays, "stray"),
    }
    command = [sys.executable, "-c", FRESH_PROCESS]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert (seen["early"], seen["sockets"]) == (False, [])
    assert "stray" not in seen["environment"].values()
    assert list(seen["environment"].values()).count("kept") == 2
    assert [line.split()[0] for line in ran.stderr.splitlines()] == strays[::2]


async def test_a_route_an_error_or_a_cached_reply_needs_no_import(rig):
    await rig.ask(pure=True)
    loader = WatchedLoader()
    rig.gateway = Gateway(rig.platform, loader)
    await rig.gateway.route(RouteQuery(org_id=rig.run.org_id))
    await rig.ask(pure=True)
    await rig.configure(GOFER_MODEL=None, GOFER_MODEL_BASE_URL=None)
    with pytest.raises(ModelError, match="No model is set"):
        await rig.ask()
    assert not loader.asked.is_set()


async def test_unread_announcements_do_not_hold_up_a_stop(platform):
    loader = WatchedLoader()
    async with asyncio.timeout(20), connect(platform.settings, "other") as other:
        loading = asyncio.create_task(service._load_ahead(other, Gateway(other, loader), loader))
        for _ in range(3):
            await config.update(platform, "saved", {"GOFER_MODEL_TIMEOUT": "5"})
        loading.cancel()
    assert other.bus.connection.is_closed


async def test_it_is_imported_ahead_once_a_model_is_set(platform, monkeypatch):
    monkeypatch.setattr(service, "_GRACE_S", 0)
    loader, looked = WatchedLoader(), asyncio.Event()

    class WatchedGateway(Gateway):
        async def is_configured(self):
            configured = await super().is_configured()
            looked.set()
            return configured

    ahead = service._load_ahead(platform, WatchedGateway(platform, loader), loader)
    loading = asyncio.create_task(ahead)
    await config.update(platform, "saved", {"GOFER_MODEL_TIMEOUT": "5"})
    await looked.wait()
    assert not loader.asked.is_set()
    await config.update(platform, "saved", {"GOFER_MODEL": "ollama/a"})
    await loading
    assert loader.asked.is_set()
