"""Runs that end, runs that are canceled and sessions that are abandoned leave nothing behind."""

import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from sqlmodel import col, select, update

from gofer_common.platform import connect
from gofer_common.tables import BrowserSession, now
from tests.support import runs
from tests.support.model import done
from tests.support.stack import Stack, alive, wait_for

_SPARE_FILES = 40  # pools of connections fill up as they are used


def holdings(stack, scratch):
    """PostgreSQL has a process for each pooled connection."""
    root, names = psutil.Process(stack.process.pid), Counter()
    for child in alive(root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            names[child.name()] += child.name() != "postgres"
    return names.total(), len(list(scratch.iterdir())), root.num_fds()


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_a_hundred_runs_with_cancels_and_abandoned_sessions(tmp_path, site, model_server):
    asked, over = threading.Semaphore(0), threading.Event()

    def brain(view):
        if "Ponder" in view.history:
            asked.release()
            over.wait(300)
        return done("Hello", changed=False)

    model_server.reset()
    site["/"], model_server.brain = "Hello", brain
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with (
        TemporaryDirectory() as scratch,  # a short path, as sockets go into it
        Stack(tmp_path / "home", env | {"TMPDIR": scratch}) as stack,
        stack.client(stack.new_org()) as api,
    ):

        async def round_of_work():
            api.post("/v1/browser_sessions", json={"url": site.url}).raise_for_status()
            canceled = [runs.start(api, "Ponder", site.url) for _ in range(2)]
            assert all(asked.acquire(timeout=60) for _ in canceled)
            api.post("/v1/runs/cancel", json={"run_ids": canceled})
            others = [runs.start(api, "Read", site.url) for _ in range(8)]
            ended = Counter(runs.wait(api, run_id)["status"] for run_id in canceled + others)
            assert ended == {"canceled": 2, "completed": 8}
            async with connect(stack.settings, "test") as platform:
                is_open = col(BrowserSession.closed_at).is_(None)
                kept = is_open, col(BrowserSession.expires_at).is_not(None)
                await platform.db.execute(
                    update(BrowserSession).where(*kept).values(expires_at=now())
                )
                wait_for(lambda: api.get("/v1/browser_sessions").json() == [], "the session's end")
                assert await platform.db.all(select(BrowserSession).where(is_open)) == []

        try:
            await round_of_work()
            processes, folders, files = holdings(stack, Path(scratch))
            for _ in range(9):
                await round_of_work()
        finally:
            over.set()
        # One spare page may have been on its way when the first were counted.
        most = processes + 1, folders, files + _SPARE_FILES
        with suppress(AssertionError):
            wait_for(lambda: all(map(int.__le__, holdings(stack, Path(scratch)), most)), "rest", 20)
        held = holdings(stack, Path(scratch))
        assert all(map(int.__le__, held, most)), (held, most)
