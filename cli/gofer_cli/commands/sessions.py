"""`gofer sessions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gofer_cli.commands.options import AsJson, NoReplay, Profile, Proxy
from gofer_cli.failure import Failure, notice

if TYPE_CHECKING:
    from gofer import Sight

app = typer.Typer(help="Keep a browser open between runs, and watch it.", no_args_is_help=True)

SessionId = Annotated[str, typer.Argument(metavar="SESSION")]
KeepState = Annotated[
    bool, typer.Option(help="Keep its cookies when it ends, so that a profile can be saved then.")
]


@app.command("open")
def open_session(
    url: Annotated[str | None, typer.Option(help="The page to start on.")] = None,
    minutes: Annotated[int | None, typer.Option(help="5 to 240.  [default: 60]")] = None,
    profile: Profile = None,
    proxy: Proxy = None,
    keep_state: KeepState = False,
    as_json: AsJson = False,
) -> None:
    """Open a browser, and print its id."""
    from gofer_cli.client import browsers, display, open_client

    with open_client() as client:
        session = client.sessions.create(
            minutes=minutes,
            url=url,
            profile_id=profile and browsers.profile_id(client, profile),
            proxy_location=proxy,
            keep_state=keep_state,
        )
    notice(f"Watch it or use it at {session.app_url}")
    print(display.as_json(session) if as_json else session.browser_session_id)


@app.command("list")
def list_sessions(
    ended: Annotated[bool, typer.Option("--all", help="Those that have ended too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the open sessions, newest first."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        sessions = client.sessions.list(ended)
    display.print_list(
        sessions,
        as_json,
        "No session is open. `gofer sessions open` opens one.",
        id=lambda each: each.browser_session_id,
        status=lambda each: each.status,
        until=lambda each: each.expires_at,
        run=lambda each: each.runnable_id,
    )


@app.command()
def show(session_id: SessionId) -> None:
    """Print a session as JSON, with its CDP address."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        print(display.as_json(client.sessions.get(session_id)))


@app.command()
def live(name: Annotated[str, typer.Argument(metavar="SESSION|RUN")]) -> None:
    """Print the link on which to watch a browser, and take it over."""
    from gofer_cli.client import open_client

    with open_client() as client:
        if name.startswith("pbs_"):
            urls = list(filter(None, [client.sessions.get(name).app_url]))
        else:
            urls = client.sessions.live_urls(name)
    if not urls:
        raise Failure(f"{name} has no browser open.")
    print(*urls, sep="\n")


@app.command()
def drive(
    session_id: SessionId,
    goal: Annotated[str, typer.Argument(help="Name each other site that may be opened.")] = "",
    credential: Annotated[list[str] | None, typer.Option(help="A login's name or id.")] = None,
    file: Annotated[list[Path] | None, typer.Option(help="A file that may be uploaded.")] = None,
) -> None:
    """Say what `step` may use in a session, and show its page."""
    from gofer_cli.client import logins, open_client

    with open_client() as client:
        ids = [logins.id_of(client, name) for name in credential or []]
        files = [client.upload(path) for path in file or []]
        client.sessions.drive(session_id, goal, credential_ids=ids, files=files)
        sight = client.sessions.observe(session_id)
    _show(sight, sight.offers)


@app.command()
def observe(
    session_id: SessionId,
    find: Annotated[str, typer.Option(help="Only the lines that hold this text.")] = "",
    part: Annotated[int, typer.Option(help="From 1: that part of a folded page.")] = 0,
    whole: Annotated[bool, typer.Option("--whole", help="Unfolded.")] = False,
) -> None:
    """Print a session's page as the model would see it."""
    from gofer_cli.client import open_client

    with open_client() as client:
        sight = client.sessions.observe(session_id, find=find, part=part, whole=whole)
    _show(sight, [])


@app.command()
def step(
    session_id: SessionId,
    observation_id: Annotated[str, typer.Argument(metavar="OBSERVATION", help="The latest.")],
    actions: Annotated[list[str], typer.Argument(help='Such as {"do":"click","ref":"7"}.')],
) -> None:
    """Do actions in a session, until one fails, and print its page."""
    from gofer_cli.client import documents, open_client

    parsed = [documents.parse(text, "An action") for text in actions]
    with open_client() as client:
        sight = client.sessions.act(session_id, observation_id, *parsed)
    _show(sight, [result.text for result in sight.results])
    if sight.results[-1].error:
        raise typer.Exit(1)


@app.command()
def extend(session_id: SessionId, minutes: int) -> None:
    """Keep a session for more minutes, up to 360 in all."""
    from gofer_cli.client import open_client

    with open_client() as client:
        session = client.sessions.extend(session_id, minutes)
    notice(f"{session_id} is open until {session.expires_at.astimezone():%F %R}.")


@app.command()
def update(session_id: SessionId, keep_state: KeepState = True) -> None:
    """Say whether a session's state outlasts it."""
    from gofer_cli.client import open_client

    with open_client() as client:
        client.sessions.update(session_id, keep_state=keep_state)
    notice(f"The state of {session_id} will be {'kept' if keep_state else 'gone'} when it ends.")


@app.command()
def act(
    session_id: SessionId,
    prompt: Annotated[str, typer.Argument(help="One step, such as a click or a filled form.")],
    no_replay: NoReplay = False,
) -> None:
    """Do one step on the session's current page."""
    _run_action(session_id, {"type": "ai_act", "intention": prompt}, no_replay)


@app.command()
def extract(
    session_id: SessionId,
    prompt: str,
    schema: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A JSON Schema, or an example.")
    ] = None,
    no_replay: NoReplay = False,
) -> None:
    """Print data from the session's current page, as JSON."""
    from gofer_cli.client import display, documents

    shape = schema and documents.read(schema, "The schema")
    action = {"type": "extract", "prompt": prompt, "extract_schema": shape}
    print(display.as_json(_run_action(session_id, action, no_replay)))


@app.command()
def validate(session_id: SessionId, prompt: str) -> None:
    """Print whether the session's current page shows that this holds. If not, exit with 1."""
    holds = _run_action(session_id, {"type": "validate", "prompt": prompt})
    print("true" if holds else "false")
    raise typer.Exit(0 if holds else 1)


def _run_action(session_id: str, action: dict[str, Any], no_replay: bool = False) -> Any:
    from gofer_cli.client import open_client

    with open_client() as client:
        return client.pages.run_action(session_id, action, disable_cache=no_replay)


@app.command()
def close(session_id: SessionId) -> None:
    """Close a session. A run that is using it fails."""
    from gofer_cli.client import open_client

    with open_client() as client:
        client.sessions.close(session_id)
    notice(f"Closed {session_id}.")


def _show(sight: "Sight", heading: list[str]) -> None:
    from gofer_cli.client import display

    lines = [*heading, f"observation: {sight.observation_id}", sight.text]
    print(display.printable("\n".join(lines)))
