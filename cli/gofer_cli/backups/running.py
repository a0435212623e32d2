"""The two commands' work: on this home or, with `on_servers`, on what the environment names."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from gofer_cli import connection, hosting
from gofer_cli.backups import archive, contents, encryption, local
from gofer_cli.backups.restored import Held
from gofer_cli.failure import Failure, Invalid, notice
from gofer_cli.stack.home import Home
from gofer_common.settings import Settings

T = TypeVar("T")


def back_up(path: Path, on_servers: bool, encrypt_to: str | None, force: bool) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise Invalid(f"{path} must be a file's name, in a folder that exists.")
    if path.exists() and not force:
        raise Invalid(f"{path} exists. Choose another name, or add --force.")
    recipient = encryption.recipient_of(encrypt_to) if encrypt_to is not None else None
    home = None if on_servers else _home()
    source = local.source(home) if home else nullcontext(hosting.read_settings())
    with archive.writing(path, recipient) as writer, source as settings:
        _on(settings, lambda it: contents.save(it, writer, home.api_key() if home else None))
    notice(
        f"Saved {path} ({path.stat().st_size / 1e6:,.1f} MB). It holds every password and key, "
        + ("encrypted." if recipient else "unencrypted: guard it, or use --encrypt-to.")
    )


def restore(path: Path, on_servers: bool, identity: Path | None, replace: bool, hold: bool) -> None:
    home = None if on_servers else _home()
    with archive.reading(path, identity) as reader:
        keys, manifest = json.loads(reader.read(contents.KEYS)), reader.manifest
        target = local.target(home, keys, replace) if home else nullcontext(hosting.read_settings())
        with target as settings:
            held = _on(settings, lambda it: contents.load(it, reader, hold, on_servers))
    if settings.link_secret.get_secret_value() != keys["link_secret"]:
        notice("GOFER_LINK_SECRET is not the backup's, so earlier links no longer open.")
    if settings.s3_bucket != manifest.bucket:
        notice(
            f"The bucket was {manifest.bucket}: an input that names s3://{manifest.bucket} fails."
        )
    _report(manifest.taken_at, held)


def settle(moment: datetime, hold: bool) -> None:
    _report(moment, _on(hosting.read_settings(), lambda it: contents.settle(it, moment, hold)))


def check(path: Path, identity: Path | None) -> None:
    with archive.reading(path, identity) as reader:
        manifest = reader.manifest
    print(f"A whole backup, by Gofer {manifest.gofer}, of {manifest.taken_at:%F %T %Z}.")


def _home() -> Home:
    home = Home.from_environment()
    if remote := connection.find_remote(home):
        raise Failure(
            f"GOFER_BASE_URL names {remote.base_url}, and backups don't go through the API. Use "
            "--servers with that installation's settings, or unset it for the local stack."
        )
    return home


def _on(settings: Settings, work: Callable[[contents.Installation], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with contents.connect(settings) as installation:
            return await work(installation)

    return asyncio.run(connected())


def _report(moment: datetime, held: Held) -> None:
    notice(f"Restored to {moment:%F %T %Z}.")
    if held.runs:
        notice(
            f"Runs that may have gone on since are paused ({len(held.runs):,}). Check the site, "
            "then `gofer runs resolve RUN --happened` or `--did-not-happen`."
        )
    if held.schedules:
        notice(f"Schedules are off ({len(held.schedules):,}), until `gofer schedule enable`.")
    for each in (*held.runs, *held.schedules):
        print(each)
