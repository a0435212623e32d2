"""Installing conda-forge packages, with progress."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.install import InstallerReporter
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

from gofer_cli.failure import Failure, notice

_LARGE_BYTES = 5_000_000


class _Reporter(InstallerReporter):
    """A bar on a terminal, and a line for each large package anywhere."""

    def __init__(self, progress: Progress, sizes: dict[str, int]) -> None:
        self._progress = progress
        self._sizes = sizes
        self._task = progress.add_task("", total=sum(sizes.values()))
        self._names: dict[int, str] = {}
        self._received: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self._names[operation] = package_name
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        self._progress.update(self._task, completed=sum(self._received.values()))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        name = self._names[cache_entry]
        if (size := self._sizes[name]) > _LARGE_BYTES:
            self._progress.console.out(f"  fetched {name} ({size / 1e6:.0f} MB)", highlight=False)


def install(specs: Sequence[str], prefix: Path, scratch: Path, what: str) -> None:
    notice(f"Fetching {what} into {prefix.parent} (once).")
    try:
        asyncio.run(_install(specs, prefix, scratch))
    except Exception as error:  # rattler's errors have no common base
        cause = " ".join(str(error).split())
        raise Failure(f"The servers could not be fetched from conda-forge: {cause}") from error


async def _install(specs: Sequence[str], prefix: Path, scratch: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    sizes = {record.name.normalized: record.size or 0 for record in records}
    console = Console(stderr=True)
    columns = (BarColumn(), DownloadColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        reporter = _Reporter(bar, sizes)  # type: ignore[abstract]  # the rest default to no-ops
        await rattler.install(records, prefix, cache_dir=scratch / "packages", reporter=reporter)
