"""`gofer up`, `down`, `status`, `mail` and `logs`."""

import json
import os
from typing import Annotated, Any

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Failure, notice
from gofer_cli.stack.home import Home
from gofer_cli.stack.ports import DEFAULT_PORT


def up(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The API's port; 0 picks a free one.")
    ] = DEFAULT_PORT,
    background: Annotated[bool, typer.Option("--as-background", hidden=True)] = False,
) -> None:
    """Run the local stack in the foreground.

    Its data is in GOFER_HOME (~/.gofer). Ctrl-C or SIGTERM stops it.
    """
    from gofer_cli.stack import foreground

    foreground.run(Home.from_environment(), port, background)


def down() -> None:
    """Stop the local stack. Its data is kept."""
    from gofer_cli.stack import background

    home = Home.from_environment()
    notice("Stopped." if background.stop(home) else f"No stack is running in {home.path}.")


def status(as_json: AsJson = False) -> None:
    """Show whether the local stack is running.

    The exit code is 0 if it is, and 1 if not.
    """
    report = _report(Home.from_environment())
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        print(f"{'Stack':<13}{report['status']}\n{'Home':<13}{report['home']}")
        if "base_url" in report:
            print(f"{'API':<13}{report['base_url']} (process {report['pid']})")
            print(f"{'Temporal UI':<13}{report['temporal_ui_url']}")
            if url := report["mailpit_url"]:
                print(f"{'Mailpit':<13}{url} (`gofer mail` shows the login)")
            for name, server in report["servers"].items():
                print(f"{name:<13}port {server['port']} (process {server['pid']})")
    raise typer.Exit(0 if report["status"] == "running" else 1)


def _report(home: Home) -> dict[str, Any]:
    from gofer_cli.stack import background

    if not (stack := home.running()):
        return {
            "status": "starting or stopping" if home.owner() else "stopped",
            "home": str(home.path),
        }
    return {
        "status": "running" if background.is_healthy(stack) else "unhealthy",
        "home": str(home.path),
        "pid": stack.pid,
        "base_url": stack.base_url,
        "temporal_ui_url": stack.temporal_ui_url,
        "mailpit_url": stack.settings.get("mailpit_url"),
        "servers": stack.servers,
    }


def mail() -> None:
    """Show where to read the local stack's email, and the login."""
    from gofer_cli.stack import background
    from gofer_cli.stack.passwords import Passwords
    from gofer_cli.stack.servers.base import USER

    home = Home.from_environment()
    if not (url := background.start(home).settings.get("mailpit_url")):
        raise Failure("This stack was started without Mailpit. Run `gofer down`, then try again.")
    print(f"{'Mailpit':<10}{url}\n{'User':<10}{USER}")
    print(f"{'Password':<10}{Passwords.of(home).mailpit_ui}")


def logs(
    name: Annotated[
        str, typer.Argument(help="gofer (the five services), or a server such as postgres.")
    ] = "gofer",
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing.")] = False,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many lines.")] = 100,
) -> None:
    """Show the local stack's logs."""
    home = Home.from_environment()
    names = sorted(path.stem for path in home.logs.glob("*.log"))
    if not names:
        raise Failure(f"There are no logs: no stack has run in {home.path}.")
    if name not in names:
        raise Failure(f"There is no log named {name}. There are: {', '.join(names)}.")
    os.execvp("tail", ["tail", "-n", str(lines), *(["-F"] if follow else []), str(home.log(name))])
