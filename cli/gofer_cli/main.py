"""The `gofer` command."""

import sys
from typing import Annotated

import typer

from gofer_cli.commands import (
    accounts,
    agent,
    backup,
    budget,
    config,
    credentials,
    credentials_import,
    demo,
    doctor,
    evaluate,
    mcp,
    move_in,
    org,
    own_models,
    profiles,
    routine,
    run,
    runs,
    schedule,
    serve,
    service,
    sessions,
    stack,
    studio,
    vault,
    webhooks,
)
from gofer_cli.failure import PREFIX, Failure, Invalid, from_api, notice

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich alone would double the time that --help takes
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(run.run)
app.command("import")(move_in.import_agents)
app.command()(studio.studio)
app.command()(mcp.mcp)
app.command()(stack.up)
app.command()(stack.down)
app.command()(stack.status)
app.command()(stack.logs)
app.command()(stack.mail)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(doctor.doctor)
app.command()(serve.serve)
app.command()(serve.migrate)
app.add_typer(serve.deploy, name="deploy")
app.add_typer(agent.app, name="agent")
app.add_typer(runs.app, name="runs")
app.add_typer(schedule.app, name="schedule")
app.add_typer(service.app, name="service")
app.add_typer(routine.app, name="routine")
credentials.app.command("import")(credentials_import.import_logins)
app.add_typer(credentials.app, name="credentials")
app.add_typer(sessions.app, name="sessions")
app.add_typer(profiles.app, name="profiles")
app.add_typer(vault.app, name="vault")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(config.app, name="config")
app.add_typer(budget.app, name="budget")
app.add_typer(evaluate.app, name="eval")
app.add_typer(org.app, name="org")
app.add_typer(own_models.app, name="models")
app.command()(accounts.quotas)
app.command()(accounts.usage)
app.command()(accounts.audit)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gofer {version('gofer')}")
        raise typer.Exit


@app.callback()
def gofer(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Gofer does work in a real browser from a plain-language goal."""


def main() -> None:
    try:
        app(prog_name="gofer")
    except Exception as error:
        # The SDK is slow to import, and can't have raised unless a command imported it.
        if (sdk := sys.modules.get("gofer")) and isinstance(error, sdk.GoferError):
            error = from_api(str(error), error.status_code)
        if not isinstance(error, Failure | OSError):
            raise
        # Each line of a refusal is a fault of its own.
        for text in str(error).splitlines() if isinstance(error, Invalid) else [error]:
            notice(f"{PREFIX}{text}")
        sys.exit(error.exit_code if isinstance(error, Failure) else 1)
