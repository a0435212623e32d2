"""PostgreSQL."""

import os
import pwd
import subprocess
from typing import Any

from gofer_cli.failure import Failure
from gofer_cli.stack import cache
from gofer_cli.stack.ports import HOST
from gofer_cli.stack.servers.base import USER, Server

_UNPRIVILEGED = "nobody"
_OPTIONS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",  # in the data folder, so a kill leaves none in /dev/shm
    "io_method": "sync",  # no I/O worker processes
    "max_logical_replication_workers": "0",
    "jit": "off",
    "log_checkpoints": "off",
    "log_error_verbosity": "terse",  # an error's detail quotes the row
    "log_min_error_statement": "panic",
}


class Postgres(Server):
    name = "postgres"

    def launch(self) -> subprocess.Popen[bytes]:
        if not any(self.data.iterdir()):
            self._create()
        # The home's locks show that no postmaster is alive, but its old process id may be in use.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        options = [f"--{name}={value}" for name, value in _OPTIONS.items()]
        return self._spawn("postgres", f"--port={self.port}", *options)

    def make_ready(self) -> bool:
        return (self.data / "postmaster.pid").read_text().split()[-1:] == ["ready"]

    def settings(self) -> dict[str, str]:
        login = f"{USER}:{self.passwords.postgres}"
        return {"database_url": f"postgresql://{login}@{self.address}/postgres"}

    def _create(self) -> None:
        """The password goes through a pipe, which initdb opens again by name."""
        reading, writing = os.pipe()
        os.write(writing, self.passwords.postgres.encode())
        os.close(writing)
        with os.fdopen(reading) as password:
            if os.geteuid() == 0:
                account = pwd.getpwnam(_UNPRIVILEGED)
                os.chown(self.data, account.pw_uid, account.pw_gid)
                os.chown(reading, account.pw_uid, account.pw_gid)
            initdb = self._spawn(
                "initdb",
                f"--username={USER}",
                "--pwfile=/dev/stdin",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--set=timezone=UTC",
                "--no-instructions",
                stdin=password,
            )
        if initdb.wait():
            raise Failure(f"PostgreSQL could not create its database. See {self.log}.")

    def _spawn(self, program: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        location = str(self.data)
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and its user may not pass through the folders
            # above the home. It enters its own before it gives up root, and names it by this link.
            location = "/proc/self/cwd"
            account = pwd.getpwnam(_UNPRIVILEGED)
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        command = [str(cache.bin_dir() / program), "-D", location, *arguments]
        try:
            return self.children.spawn(command, self.log, {"TZ": "UTC"}, cwd=self.data, **options)
        except PermissionError:
            raise Failure(
                f"PostgreSQL's user may not run {command[0]}. Set GOFER_CACHE to a folder that "
                "every user can read."
            ) from None
