"""`gofer schedule`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import notice

if TYPE_CHECKING:
    from gofer import Schedule

app = typer.Typer(help="Run agents by the clock.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The schedule's name or id.")]
Cron = Annotated[str, typer.Option(help='Five fields, such as "30 2 * * MON-FRI".')]
Every = Annotated[str, typer.Option(help="An interval, such as 15m, 6h or 1d.")]
At = Annotated[str, typer.Option(help='Once, at "2030-01-31 09:00"; with --every, the first run.')]
Zone = Annotated[str, typer.Option(help="Such as Europe/Paris.  [default: this machine's]")]
Pairs = Annotated[
    list[str] | None, typer.Option("--input", "-i", metavar="KEY=VALUE", help="Repeatable.")
]
Inputs = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Inputs, as a JSON or YAML object.")
]


@app.command()
def add(
    agent: Annotated[str, typer.Argument(help="A saved agent's title or id.")],
    cron: Cron = "",
    every: Every = "",
    at: At = "",
    timezone: Zone = "",
    name: Annotated[str, typer.Option(help="A name to find it by.")] = "",
    pairs: Pairs = None,
    inputs: Inputs = None,
    as_json: AsJson = False,
) -> None:
    """Schedule an agent, and show its next runs."""
    from gofer_cli.client import agent_files, agent_inputs, open_client, timing

    settings = timing.settings(cron, every, at, timezone or timing.own_zone())
    with open_client() as client:
        found = agent_files.find(client, agent)
        settings["parameters"] = agent_inputs.gather(client, found, pairs or [], inputs)
        settings["name"] = name or None
        _print(client.schedules.create(found.agent_id, **settings), as_json)
    notice("It fires while Gofer runs. For a local stack, see `gofer service install`.")


@app.command()
def update(
    schedule: Name,
    cron: Cron = "",
    every: Every = "",
    at: At = "",
    timezone: Annotated[str, typer.Option(help="Such as Europe/Paris.")] = "",
    name: Annotated[str, typer.Option(help="A new name.")] = "",
    pairs: Pairs = None,
    inputs: Inputs = None,
    as_json: AsJson = False,
) -> None:
    """Change a schedule. What isn't given stays as it is."""
    from gofer import ScheduleSettings
    from gofer_cli.client import agent_inputs, open_client, timing

    with open_client() as client:
        agent_id, schedule_id = timing.find(client, schedule)
        old = client.schedules.get(agent_id, schedule_id)
        given = agent_inputs.gather(client, client.agents.get(agent_id), pairs or [], inputs)
        settings = ScheduleSettings(**old.model_dump(include=set(ScheduleSettings.__annotations__)))  # type: ignore[typeddict-item]
        settings["timezone"], settings["name"] = timezone or old.timezone, name or old.name
        settings["parameters"] = old.parameters | given
        if cron or every or at:
            settings.update(timing.settings(cron, every, at, settings["timezone"]))
        _print(client.schedules.update(agent_id, schedule_id, **settings), as_json)


@app.command("list")
def list_schedules(as_json: AsJson = False) -> None:
    """List the schedules, with each one's next and last firing."""
    from gofer_cli.client import display, open_client, timing

    with open_client() as client:
        schedules = client.schedules.list()
    display.print_list(
        schedules,
        as_json,
        "There are no schedules yet. Add one with `gofer schedule add`.",
        id=lambda each: each.workflow_schedule_id,
        name=lambda each: each.name,
        agent=lambda each: each.workflow_title,
        when=timing.pattern,
        next=timing.next_run,
        last=lambda each: timing.outcome(each.last_firing),
    )


@app.command()
def show(schedule: Name, as_json: AsJson = False) -> None:
    """Show a schedule's next runs, and what came of its last firings."""
    from gofer_cli.client import display, open_client, timing

    with open_client() as client:
        ids = timing.find(client, schedule)
        found, firings = client.schedules.get(*ids), client.schedules.firings(*ids, limit=20)
    _print(found.model_copy(update={"firings": firings}), as_json)
    if firings and not as_json:
        rows = [(timing.shown(each.due_at, found), timing.outcome(each)) for each in firings]
        display.print_table(("DUE", "OUTCOME"), rows)


@app.command()
def enable(schedule: Name, as_json: AsJson = False) -> None:
    """Let a schedule fire again, from now on."""
    from gofer_cli.client import open_client, timing

    with open_client() as client:
        _print(client.schedules.enable(*timing.find(client, schedule)), as_json)


@app.command()
def disable(schedule: Name, as_json: AsJson = False) -> None:
    """Stop a schedule from firing. A run that is under way goes on."""
    from gofer_cli.client import open_client, timing

    with open_client() as client:
        _print(client.schedules.disable(*timing.find(client, schedule)), as_json)


@app.command()
def cancel(schedule: Name, as_json: AsJson = False) -> None:
    """Cancel a one-off that has not fired."""
    from gofer_cli.client import open_client, timing

    with open_client() as client:
        _print(client.schedules.cancel(*timing.find(client, schedule)), as_json)


@app.command()
def delete(schedule: Name) -> None:
    """Delete a schedule. Its runs stay."""
    from gofer_cli.client import open_client, timing

    with open_client() as client:
        client.schedules.delete(*timing.find(client, schedule))
    notice(f"Deleted {schedule}.")


def _print(schedule: "Schedule", as_json: bool) -> None:
    from gofer_cli.client import display, timing

    if as_json:
        return print(display.as_json(schedule))
    times = [timing.shown(time, schedule) for time in schedule.next_runs]
    print(display.printable(f"{schedule.workflow_schedule_id}  {timing.pattern(schedule)}"))
    return print("Next:", "\n      ".join(times) or timing.next_run(schedule))
