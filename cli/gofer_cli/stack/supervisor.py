"""Starts the servers side by side, restarts one that dies, and stops them."""

import logging
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

import psutil

from gofer_cli.failure import Failure
from gofer_cli.stack.children import Children
from gofer_cli.stack.servers.base import Server

log = logging.getLogger(__name__)

_READY_S = 120
_STOP_S = 10
_RESTARTS = 3
_RESTART_WINDOW_S = 60


class Supervisor:
    """A thread for each server, so that they start while the main thread imports the services."""

    def __init__(self, servers: Sequence[Server], children: Children) -> None:
        self.servers = servers
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.ready: Future[None] = Future()
        self.failed: Future[Exception] = Future()
        self.on_restart: Callable[[], None] = lambda: None
        self._children = children
        self._starting = {server.name for server in servers}
        self._stopping = threading.Event()

    def start(self) -> None:
        for server in self.servers:
            threading.Thread(target=self._supervise, args=[server], daemon=True).start()
        threading.Thread(target=self._watch_keeper, daemon=True).start()

    def stop(self) -> None:
        """Whatever is left afterwards is killed with the process group."""
        self._stopping.set()
        processes = list(self.processes.values())
        for process in processes:
            process.send_signal(signal.SIGINT)  # on SIGTERM, PostgreSQL waits for its clients
        deadline = time.monotonic() + _STOP_S
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())

    def listening_ports(self) -> list[int]:
        """Temporal opens several of its own choosing."""
        ports = {server.port for server in self.servers}
        for process in self.processes.values():
            # PostgreSQL may be another user's, and has only the port that it was given.
            with suppress(psutil.AccessDenied, psutil.NoSuchProcess):
                sockets = psutil.Process(process.pid).net_connections("tcp")
                ports |= {s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN}
        return sorted(ports)

    def _supervise(self, server: Server) -> None:
        try:
            self._keep_running(server)
        except Exception as error:  # raised again in the main thread
            self._fail(error)

    def _keep_running(self, server: Server) -> None:
        deaths: list[float] = []
        while not self._stopping.is_set():
            process = self.processes[server.name] = server.start()
            if self._await_ready(server, process):
                self._note_ready(server)
            ending = _describe(process.wait())
            if self._stopping.is_set():
                return
            if server.name in self._starting:
                raise Failure(f"{server.name} {ending} as it started. {_last_words(server)}")
            now = time.monotonic()
            deaths = [*(at for at in deaths if now - at < _RESTART_WINDOW_S), now]
            if len(deaths) > _RESTARTS:
                raise Failure(
                    f"{server.name} keeps ending (it last {ending}), so the stack stopped. "
                    f"{_last_words(server)}"
                )
            log.warning("%s %s; starting it again.", server.name, ending)
            self._stopping.wait(len(deaths) - 1)

    def _await_ready(self, server: Server, process: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + _READY_S
        while process.poll() is None and not self._stopping.wait(0.03):
            with suppress(OSError):
                if server.make_ready():
                    return True
            if time.monotonic() > deadline:
                raise Failure(f"{server.name} isn't ready in {_READY_S} s. {_last_words(server)}")
        return False

    def _note_ready(self, server: Server) -> None:
        server.keep_data()
        log.info("%s is ready on port %d.", server.name, server.port)
        if server.name not in self._starting:
            self.on_restart()
        self._starting.discard(server.name)
        if not self._starting:
            with suppress(InvalidStateError):
                self.ready.set_result(None)

    def _watch_keeper(self) -> None:
        ending = _describe(self._children.keeper.wait())
        self._fail(Failure(f"The shell that guards the servers {ending}, so the stack stopped."))

    def _fail(self, error: Exception) -> None:
        if not self._stopping.is_set():
            with suppress(InvalidStateError):
                self.failed.set_result(error)


def _describe(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"


def _last_words(server: Server) -> str:
    lines = server.log.read_text(errors="replace").strip().splitlines()
    return f"{server.log} ends: {' | '.join(line.strip() for line in lines[-3:])[-600:]}"
