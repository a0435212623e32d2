"""A home's part in a backup or a restore. No service is started, so no run moves."""

import json
import secrets
import shutil
import signal
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from gofer_cli import hosting
from gofer_cli.failure import Failure, notice
from gofer_cli.stack import cache, ports
from gofer_cli.stack.children import Children
from gofer_cli.stack.files import sync_folder, write_private
from gofer_cli.stack.home import Home
from gofer_cli.stack.passwords import Passwords
from gofer_cli.stack.servers.minio import Minio
from gofer_cli.stack.servers.postgres import Postgres
from gofer_cli.stack.servers.vault import Vault
from gofer_cli.stack.supervisor import Supervisor
from gofer_common.settings import Settings

# `data` leaves first and arrives last: with the wrong passwords beside it, it could not be opened.
_STATE = ("data", "passwords.json", "vault-key.json", "client.json", "format")


@contextmanager
def source(home: Home) -> Iterator[Settings]:
    if stack := home.running():
        yield Settings(**stack.settings)
    elif not _has_data(home):
        raise Failure(f"There is nothing to back up: no stack has run in {home.path}.")
    else:
        with home.own(), _servers(home) as settings:
            yield settings


@contextmanager
def target(home: Home, keys: dict[str, str | None], replace: bool) -> Iterator[Settings]:
    """Servers in a folder of their own, which becomes the home's data once it is complete."""
    with home.own():
        if _has_data(home) and not replace:
            raise Failure(
                f"{home.path} already has data. Set GOFER_HOME to a new folder, or add --replace, "
                "which moves that data aside."
            )
        staged = Home(home.path / "restoring")
        shutil.rmtree(staged.path, ignore_errors=True)
        staged.create()
        staged.logs = home.logs
        try:
            _write_keys(staged, keys)
            with _servers(staged) as settings:
                yield settings
            _swap(home, staged)
        finally:
            shutil.rmtree(staged.path, ignore_errors=True)


def _has_data(home: Home) -> bool:
    return home.data.is_dir() and any(home.data.iterdir())


def _write_keys(home: Home, keys: dict[str, str | None]) -> None:
    passwords = {f.name: keys.get(f.name) or secrets.token_hex(24) for f in fields(Passwords)}
    write_private(home.path / "passwords.json", json.dumps(passwords, indent=2))
    if api_key := keys["api_key"]:
        home.write_client("", api_key)


def _swap(home: Home, staged: Home) -> None:
    Children(home.locks / "servers").close()  # waits out the servers of a stack that was killed
    if _has_data(home):
        aside = home.path / f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S}"
        aside.mkdir(mode=0o700)
        _move(_STATE, home.path, aside)
        notice(f"The data that was there is now in {aside}, which is a home of its own.")
    _move(_STATE[::-1], staged.path, home.path)


def _move(names: tuple[str, ...], old: Path, new: Path) -> None:
    for name in names:
        if (old / name).exists():
            (old / name).replace(new / name)
    sync_folder(new)


@contextmanager
def _servers(home: Home) -> Iterator[Settings]:
    home.check_format()
    cache.fetch()
    passwords = Passwords.of(home)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as cleanup:
        children = Children(home.locks / "servers")
        cleanup.callback(children.close)
        shared = (home, passwords, children, partial(ports.reserve_free, cleanup))
        supervisor = Supervisor([kind(*shared) for kind in (Postgres, Minio, Vault)], children)
        cleanup.callback(supervisor.stop)
        supervisor.start()
        outcomes: list[Future[Any]] = [supervisor.ready, supervisor.failed]
        wait(outcomes, return_when=FIRST_COMPLETED)
        if supervisor.failed.done():
            raise supervisor.failed.result()
        given = {"nats_url": "", "temporal_address": ""}
        given |= {"link_secret": passwords.link_secret, "operator_key": passwords.operator_key}
        for server in supervisor.servers:
            given |= server.settings()
        yield hosting.read_settings(**given)
