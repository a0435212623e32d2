"""`gofer up`: the servers, then the five services in this process."""

import asyncio
import logging
import os
import signal
import socket
from contextlib import ExitStack, suppress
from logging.handlers import RotatingFileHandler

import psutil

from gofer_cli import hosting
from gofer_cli.failure import Failure
from gofer_cli.stack import cache, ports, system
from gofer_cli.stack.children import Children
from gofer_cli.stack.home import Home
from gofer_cli.stack.passwords import Passwords
from gofer_cli.stack.servers.mailpit import Mailpit
from gofer_cli.stack.servers.minio import Minio
from gofer_cli.stack.servers.nats import Nats
from gofer_cli.stack.servers.postgres import Postgres
from gofer_cli.stack.servers.temporal import Temporal
from gofer_cli.stack.servers.vault import Vault
from gofer_cli.stack.supervisor import Supervisor

log = logging.getLogger(__name__)

_LOG_BYTES = 10_000_000
_DRAIN_S = 15


def run(home: Home, port: int, background: bool) -> None:
    for number in hosting.stop_signals():
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as cleanup:
        cleanup.enter_context(home.own())
        home.check_format()
        if background:  # links that were mailed hold the port
            port = home.last_port() or port
        api_port = cleanup.enter_context(ports.claim(port, or_free=background))
        cache.fetch()
        system.install_missing()
        _start_logs(home, background)
        try:
            _run_stack(home, api_port, cleanup, background)
        except Failure as failure:
            log.info("Stopping: %s", failure)
            raise


def _run_stack(home: Home, api_port: socket.socket, cleanup: ExitStack, background: bool) -> None:
    passwords = Passwords.of(home)
    children = Children(home.locks / "servers")
    cleanup.callback(_kill_descendants)
    cleanup.callback(children.close)
    shared = (home, passwords, children, lambda: ports.reserve_free(cleanup))
    temporal = Temporal(*shared)
    others = [kind(*shared) for kind in (Vault, Minio, Nats, Mailpit)]
    supervisor = Supervisor([Postgres(*shared), temporal, *others], children)
    cleanup.callback(supervisor.stop)
    cleanup.callback(_ignore_signals)
    supervisor.start()

    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(cache.bin_dir())])
    loaded = hosting.load(hosting.SERVICES)
    from gofer_cli.stack.services import Services  # as slow to import as they are

    services = Services(home, passwords, supervisor, api_port, temporal.ui_port, background)
    asyncio.run(hosting.host(services.running(loaded), _DRAIN_S, supervisor.failed))


def _start_logs(home: Home, background: bool) -> None:
    for path in home.logs.glob("*.log"):
        if path.stat().st_size > _LOG_BYTES:
            path.replace(f"{path}.1")
    file = RotatingFileHandler(home.log("gofer"), maxBytes=_LOG_BYTES, backupCount=1)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    hosting.log_to(file, *([] if background else [terminal]))


def _ignore_signals() -> None:
    for number in hosting.stop_signals():
        signal.signal(number, signal.SIG_IGN)


def _kill_descendants() -> None:
    """Such as a browser whose service was cut short."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
