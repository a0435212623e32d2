"""The browser worker's entry point."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gofer_browser.session import Session
from gofer_browser.worker import Worker
from gofer_common.contracts import browser, teaching
from gofer_common.platform import Platform


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    worker, bus = Worker(platform), platform.bus
    await bus.serve(browser.OPEN, worker.open, worker.id)
    await bus.serve(browser.BEGIN, worker.route(Session.begin), worker.id)
    await bus.serve(browser.CHECKPOINT, worker.route(Session.checkpoint), worker.id)
    await bus.serve(browser.RESTORE, worker.route(Session.restore), worker.id)
    await bus.serve(browser.OBSERVE, worker.route(Session.observe), worker.id)
    await bus.serve(browser.ACT, worker.route(Session.act), worker.id)
    await bus.serve(browser.USE_ACCOUNT, worker.route(Session.use_account), worker.id)
    await bus.serve(browser.CHOOSE, worker.route(Session.choose), worker.id)
    await bus.serve(browser.RECALL, worker.route(Session.recall), worker.id)
    await bus.serve(browser.READ, worker.route(Session.read), worker.id)
    await bus.serve(browser.VERIFY, worker.route(Session.verify), worker.id)
    await bus.serve(browser.CLOSE, worker.close_session, worker.id)
    await bus.serve(browser.ENTER, worker.enter, worker.id)
    await bus.serve(browser.END, worker.end, worker.id)
    await bus.serve(browser.SAVE, worker.save, worker.id)
    await bus.serve(browser.WATCH, worker.watch, worker.id)
    await bus.serve(browser.ATTACH, worker.attach, worker.id)
    await bus.serve(teaching.START, worker.start_teaching, worker.id)
    await bus.serve(teaching.SAVE, worker.save_teaching, worker.id)
    await bus.serve(teaching.END, worker.end_teaching, worker.id)
    await worker.offer_room()
    leases = asyncio.create_task(worker.keep_leases())
    try:
        yield
    finally:
        await worker.stop(platform.settings.drain_s)
        leases.cancel()
