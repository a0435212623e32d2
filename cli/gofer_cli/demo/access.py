"""What the demo adds to a stack for the length of its run, and takes away again."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from gofer import Gofer
from gofer_cli import allowed_hosts
from gofer_cli.connection import Connection
from gofer_cli.demo.portal import HOST, Portal
from gofer_cli.demo.task import GOAL

_CREDENTIAL = "Gofer's demo portal"
_STOPS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@contextmanager
def granted(connection: Connection, client: Gofer, portal: Portal) -> Iterator[str]:
    """Lets runs reach the portal and sign in. Yields the credential's id."""
    for stop in _STOPS:
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    try:
        with _uninterrupted():
            # Stored first and deleted last: it tells the next demo what a killed one had allowed.
            credential = client.credentials.create(
                _CREDENTIAL, portal.username, portal.password, [portal.url]
            )
            source, hosts = allowed_hosts.read(connection)
            allowed_hosts.write(connection, source, [*hosts, urlsplit(portal.url).netloc])
        yield credential.credential_id
    finally:
        with _uninterrupted():
            _withdraw(connection, client)
            _keep_one_routine(client)


def _withdraw(connection: Connection, client: Gofer) -> None:
    """The setting is read afresh, so that a change made during the demo is kept."""
    credentials = [each for each in client.credentials.list() if each.name == _CREDENTIAL]
    portals = {urlsplit(origin).netloc for each in credentials for origin in each.origins}
    source, hosts = allowed_hosts.read(connection)
    if portals.intersection(hosts):
        allowed_hosts.write(connection, source, [host for host in hosts if host not in portals])
    for credential in credentials:
        client.credentials.delete(credential.credential_id)


def _keep_one_routine(client: Gofer) -> None:
    """Each start has a new port, and so a routine of its own."""
    newest_first = [
        routine
        for routine in client.routines.list()
        if routine.goal == GOAL and urlsplit(routine.url or "").hostname == HOST
    ]
    for routine in newest_first[1:]:
        client.routines.delete(routine.routine_id)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
