"""A seed decides the faults' order and lengths. How they meet the runs is up to timing."""

import random
import signal
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import product

import psutil

from gofer_cli.hosting import SERVICES
from tests.faults.links import SERVERS
from tests.support.split import kill_tree
from tests.support.stack import wait_for

VICTIMS = [*SERVICES, *(f"server:{name}" for name in SERVERS), "chromium"]
KINDS = ["kill", "pause", "disconnect"]
LONG_S = 14  # past a session's lease, an activity's heartbeat and the bus's silence
_AT_ONCE = 2


@dataclass(frozen=True)
class Fault:
    victim: str
    kind: str
    after_s: float
    lasts_s: float  # but for a kill, which lasts until its victim is back


def plan(seed, count, long_share):
    """Every victim meets every kind of fault before any meets one again."""
    rng, pairs = random.Random(seed), []
    while len(pairs) < count:
        pairs += rng.sample(list(product(VICTIMS, KINDS)), len(VICTIMS) * len(KINDS))
    return [
        Fault(
            *pair, rng.uniform(0, 1.5), LONG_S if rng.random() < long_share else rng.uniform(0.1, 2)
        )
        for pair in pairs[:count]
    ]


class Chaos:
    """It signals only descendants of the stack's own processes."""

    def __init__(self, stack, site_link):
        self._stack, self._site_link = stack, site_link
        self.done = []

    def inflict(self, faults):
        """Two may overlap, on different processes."""
        under_way = {}
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for fault in faults:
                process = fault.victim.replace("chromium", "browser-worker")
                while len(under_way) == _AT_ONCE or process in under_way.values():
                    for ended in wait(under_way, return_when=FIRST_COMPLETED).done:
                        del under_way[ended]
                        ended.result()
                time.sleep(fault.after_s)
                under_way[pool.submit(self._one, fault)] = process
            for each in under_way:
                each.result()

    def _one(self, fault):
        if fault.victim == "chromium":
            wait_for(lambda: self._processes("chromium"), "a Chromium", 300)
        getattr(self, f"_{fault.kind}")(fault.victim, fault.lasts_s)
        self.done.append(fault)

    def _kill(self, victim, _):
        stack = self._stack
        if victim == "chromium":
            stack.replicas["browser-worker"][0].kill_chromium()
        elif victim in SERVICES:
            [replica] = stack.replicas[victim]
            assert replica.process.poll() is None, f"{victim} has died of another's fault."
            replica.kill()
            wait_for(lambda: _is_back(replica), victim, 300)
        else:
            kill_tree(pid := self._pid(victim))
            wait_for(lambda: self._pid(victim) != pid, f"a new {victim}", 180)

    def _pause(self, victim, seconds):
        processes = self._processes(victim)
        try:
            _send(processes, signal.SIGSTOP)
            time.sleep(seconds)
        finally:
            _send(processes, signal.SIGCONT)

    def _disconnect(self, victim, seconds):
        """A service from every server, a server from every service, or Chromium from the site."""
        links = [
            link
            for (service, server), link in self._stack.links.items()
            if victim in (service, f"server:{server}")
        ]
        with ExitStack() as cuts:
            for link in [self._site_link] if victim == "chromium" else links:
                cuts.enter_context(link.cut())
            time.sleep(seconds)

    def _pid(self, victim):
        if victim in SERVICES:
            return self._stack.replicas[victim][0].process.pid
        return self._stack.running.servers[victim.removeprefix("server:")]["pid"]

    def _processes(self, victim):
        """A browser worker is paused without its Chromium, which may go on sending."""
        root = psutil.Process(self._pid(victim.replace("chromium", "browser-worker")))
        found = [] if victim == "chromium" else [root]
        for child in root.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if ("chrom" in child.name()) == (victim == "chromium"):
                    found.append(child)
        return found


def _is_back(replica):
    """A service exits if it starts while a server is away, for its supervisor to start it again."""
    if replica.process.poll() is not None:
        replica.launch()
    return replica.probe("/readyz") == 200


def _send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
