"""The servers from conda-forge, fetched once into a cache that every home shares."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gofer_cli.failure import Failure
from gofer_cli.stack.files import locked

PACKAGES = (
    "temporalio-cli ==1.7.0",
    "postgresql ==18.6",
    "minio-server ==2025.01.20.14.49.07",
    "vault ==2.0.1",
    "mailpit ==1.30.1",
    *(["bubblewrap ==0.11.1"] if sys.platform == "linux" else []),
)


def root() -> Path:
    if chosen := os.environ.get("GOFER_CACHE"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        return Path("/var/cache/gofer")  # PostgreSQL's user can't enter root's home
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "gofer").expanduser()


def _prefix() -> Path:
    """Named for the versions, so that an upgrade doesn't change a running stack's files."""
    return root() / f"servers-{hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:12]}"


def bin_dir() -> Path:
    return _prefix() / "bin"


def is_fetched() -> bool:
    return (_prefix() / "complete").exists()


@contextmanager
def changing() -> Iterator[Path]:
    """Be the only process that writes to the cache. Yields a scratch folder in it."""
    umask = os.umask(0o022)  # PostgreSQL may run as another user
    try:
        root().mkdir(parents=True, exist_ok=True)
        with locked(root() / "lock", "Waiting for another gofer, which is fetching the servers."):
            for abandoned in root().glob("scratch-*"):
                shutil.rmtree(abandoned)
            with tempfile.TemporaryDirectory(dir=root(), prefix="scratch-") as scratch:
                yield Path(scratch)
    except OSError as error:
        raise Failure(
            f"The cache {root()} can't be written: {error.strerror}. GOFER_CACHE names another."
        ) from None
    finally:
        os.umask(umask)


def fetch() -> None:
    if is_fetched():
        return
    from gofer_cli.stack import conda

    with changing() as scratch:
        if not is_fetched():
            # Packages have their prefix written into them, so it can't be built aside and renamed.
            shutil.rmtree(_prefix(), ignore_errors=True)
            what = "Temporal, PostgreSQL, MinIO, Vault and Mailpit"
            conda.install(PACKAGES, _prefix(), scratch, what)
            (_prefix() / "complete").touch()
