"""`gofer service`."""

import os
from typing import Annotated

import typer

from gofer_cli.failure import notice
from gofer_cli.stack.home import Home
from gofer_cli.stack.ports import DEFAULT_PORT

app = typer.Typer(help="Keep the local stack running after a reboot.", no_args_is_help=True)

System = Annotated[
    bool | None,
    typer.Option("--system/--user", help="The kind of unit.  [default: system for root]"),
]


@app.command()
def install(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The API's port.  [default: the running stack's]"),
    ] = None,
    system: System = None,
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the unit, and change nothing.")
    ] = False,
) -> None:
    """Install and start a systemd unit for this GOFER_HOME. A running stack is restarted."""
    from gofer_cli.stack import background, cache, systemd
    from gofer_cli.stack.system import install_missing

    home = Home.from_environment()
    unit = systemd.Unit(home, os.geteuid() == 0 if system is None else system)
    running = home.running()
    text = unit.text(port or (running.settings["port"] if running else DEFAULT_PORT))
    if only_print:
        return print(text, end="")
    unit.systemctl("daemon-reload")  # where systemd doesn't run, this fails before any change
    unit.linger()
    cache.fetch()
    install_missing()
    unit.path.parent.mkdir(parents=True, exist_ok=True)
    unit.path.write_text(text)
    unit.systemctl("daemon-reload")
    unit.systemctl("enable", unit.name)
    background.stop(home)
    unit.systemctl("restart", unit.name)
    notice(f"Installed {unit.path}. The stack is starting: see `gofer status`.")
    return notice("It has no shell to take keys from. Save them with `gofer config set`.")


@app.command()
def uninstall(system: System = None) -> None:
    """Stop the stack and remove its unit. Its data is kept."""
    from gofer_cli.stack import systemd

    unit = systemd.Unit(Home.from_environment(), os.geteuid() == 0 if system is None else system)
    if not unit.path.exists():
        return notice(f"There is no {unit.path}.")
    unit.systemctl("disable", "--now", unit.name)
    unit.path.unlink()
    unit.systemctl("daemon-reload")
    return notice(f"Removed {unit.path}.")
