"""`gofer profiles`."""

from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import notice

app = typer.Typer(help="Save a browser's sign-ins, for later runs.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Its name or id.")]


@app.command()
def save(
    name: str,
    source: Annotated[
        str, typer.Option("--from", metavar="SESSION|RUN", help="A session, or a run that is over.")
    ],
    description: Annotated[str | None, typer.Option(help="What it is for.")] = None,
) -> None:
    """Save a browser's cookies and storage, and print the profile's id."""
    from gofer_cli.client import open_client

    session_id, run_id = (source, None) if source.startswith("pbs_") else (None, source)
    with open_client() as client:
        made = client.profiles.create(
            name, session_id=session_id, run_id=run_id, description=description
        )
    print(made.browser_profile_id)


@app.command("list")
def list_profiles(as_json: AsJson = False) -> None:
    """List the profiles, newest first."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        profiles = client.profiles.list()
    display.print_list(
        profiles,
        as_json,
        "There are no profiles yet. `gofer profiles save` makes one.",
        id=lambda each: each.browser_profile_id,
        name=lambda each: each.name,
        saved=lambda each: each.saved_at or "not yet",
        agent=lambda each: each.workflow_permanent_id,
    )


@app.command()
def rename(name: Name, new_name: str) -> None:
    """Give a profile another name."""
    from gofer_cli.client import browsers, open_client

    with open_client() as client:
        client.profiles.update(browsers.profile_id(client, name), name=new_name)
    notice(f"Renamed {name} to {new_name}.")


@app.command()
def delete(name: Name) -> None:
    """Delete a profile, with its cookies."""
    from gofer_cli.client import browsers, open_client

    with open_client() as client:
        client.profiles.delete(browsers.profile_id(client, name))
    notice(f"Deleted {name}.")


@app.command()
def reset(agent: Annotated[str, typer.Argument(help="Its title or id.")]) -> None:
    """Make an agent forget its sign-ins, so that its next run starts afresh."""
    from gofer_cli.client import agent_files, open_client

    with open_client() as client:
        client.profiles.reset(agent_files.find(client, agent).agent_id)
    notice(f"The next run of {agent} starts afresh.")
