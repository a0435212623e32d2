"""Skyvern's own SDK, as a black box, against Gofer."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gofer_common.tables import JournalEntry

QUIET = {"SKYVERN_TELEMETRY": "false", "DO_NOT_TRACK": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def call(*command, cwd):
    done = subprocess.run(command, env=os.environ | QUIET, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
async def test_skyverns_sdk_parses_every_reply(stack, api, anonymous, seed, receiver, tmp_path):
    python = tmp_path / "venv/bin/python"
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    call(python, "-m", "pip", "install", "--no-compile", "skyvern==1.0.56", cwd=tmp_path)
    run = await seed.run(output=7, webhook_url=f"{receiver.url}/200")
    block = await seed.block(run, output=7)
    for position, kind in enumerate(["fill", "download", "done"], 1):
        place = {"block_run_id": block.id, "epoch": 1, "step": 1, "position": position}
        await seed.row(JournalEntry, run, kind=kind, summary=kind, state="done", **place)
    await seed.artifact(run, "download", "a.pdf")
    await seed.artifact(run, "recording", "recording.mp4")

    script = Path(__file__).with_name("skyvern_client.py")
    arguments = (stack.base_url, api.headers["x-api-key"], run.id, f"{receiver.url}/404")
    parsed = json.loads(call(python, script, *arguments, cwd=tmp_path).splitlines()[-1])

    assert anonymous.get(parsed.pop("upload")).text == "hello"
    assert parsed == {
        "credentials": ["renamed", "ada", 0],
        "started": ["queued", "task_v1", "Read the title"],
        "run": ["completed", {"value": 7}, "a.pdf"],
        "listed": [run.id],
        "bulk": [run.id],
        "actions": ["input_text", "download_file", "complete"],
        "artifacts": ["download", "recording"],
        "webhook": 200,
    }
