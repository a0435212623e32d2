"""`gofer routine`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Invalid, notice

app = typer.Typer(help="Manage what runs have learned.", no_args_is_help=True)

RoutineId = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_routines(as_json: AsJson = False) -> None:
    """List every version, newest first."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        routines = client.routines.list()
    display.print_list(
        routines,
        as_json,
        "There are no routines yet. A completed `gofer run` learns one.",
        id=lambda each: each.routine_id,
        version=lambda each: each.version,
        status=lambda each: "pinned" if each.pinned else each.status,
        steps=lambda each: each.step_count,
        goal=lambda each: each.goal[:200],
        url=lambda each: each.url,
    )
    for each in routines:
        if each.held_because and not as_json:
            display.results.print(display.line(f"{each.routine_id} is held. {each.held_because}"))


@app.command()
def show(routine_id: RoutineId) -> None:
    """Print a routine as a JSON document, which `import` takes."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        print(display.as_json(client.routines.document(routine_id)))


@app.command()
def steps(routine_id: RoutineId) -> None:
    """Print a routine in words."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        print(*map(display.printable, client.routines.steps(routine_id)), sep="\n")


@app.command()
def diff(
    routine_id: RoutineId,
    against: Annotated[
        str, typer.Argument(help="Unset: the active version, or the one before.")
    ] = "",
) -> None:
    """Show how a version differs from another."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        lines = client.routines.diff(routine_id, against)
    for line in lines:
        colour = {"+": "green", "-": "red"}.get(line[0], "dim")
        display.results.print(display.printable(line), style=colour, markup=False, highlight=False)
    if not lines:
        notice("They have the same steps.")


@app.command()
def teach(
    goal: Annotated[str, typer.Argument(help="What you are about to do, as a task would say it.")],
    url: Annotated[str, typer.Option(help="The page to start on.")],
) -> None:
    """Do a job yourself in a live view, and save it as a routine."""
    from gofer_cli.client import open_client, teaching

    with open_client() as client:
        teaching.teach(client, goal, url)


@app.command()
def export(routine_id: RoutineId) -> None:
    """Print a routine as a standalone Playwright script in Python."""
    from gofer_cli.client import open_client

    with open_client() as client:
        # Python reads its source as UTF-8, whatever the locale.
        sys.stdout.buffer.write(client.routines.script(routine_id).encode())


@app.command("import")
def import_routine(
    file: Path,
    url: Annotated[str | None, typer.Option(help="Use it on this start page instead.")] = None,
) -> None:
    """Make a document the active routine for its task, and print its id."""
    from gofer_cli.client import documents, open_client

    document = documents.read(file, "The routine file")
    if not isinstance(document, dict):
        raise Invalid(f"{file} is not a routine. `gofer routine show` prints one.")
    with open_client() as client:
        print(client.routines.import_document(document, url).routine_id)


@app.command()
def approve(routine_id: RoutineId) -> None:
    """Make a held version the active one."""
    from gofer_cli.client import open_client

    with open_client() as client:
        notice(f"{client.routines.approve(routine_id).routine_id} is active.")


@app.command()
def pin(routine_id: RoutineId) -> None:
    """Make a version the active one, and hold whatever is learned until it is unpinned."""
    from gofer_cli.client import open_client

    with open_client() as client:
        notice(f"{client.routines.pin(routine_id).routine_id} is active and pinned.")


@app.command()
def unpin(routine_id: RoutineId) -> None:
    """Let repairs replace a version again."""
    from gofer_cli.client import open_client

    with open_client() as client:
        notice(f"{client.routines.pin(routine_id, False).routine_id} is not pinned.")


@app.command()
def rollback(routine_id: RoutineId) -> None:
    """Go back to an earlier version or, given the active one, to the one before it."""
    from gofer_cli.client import open_client

    with open_client() as client:
        routine = client.routines.roll_back(routine_id)
    notice(f"{routine.routine_id}, version {routine.version}, is active.")


@app.command()
def delete(routine_id: RoutineId) -> None:
    """Delete a version. With no active version, the task next runs live."""
    from gofer_cli.client import open_client

    with open_client() as client:
        client.routines.delete(routine_id)
    notice(f"Deleted {routine_id}.")
