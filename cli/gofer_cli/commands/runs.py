"""`gofer runs`."""

from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson, NoWait, Out
from gofer_cli.failure import Invalid

app = typer.Typer(help="Follow, answer, cancel and repeat runs.", no_args_is_help=True)

RunId = Annotated[str, typer.Argument(metavar="RUN")]
Comment = Annotated[str, typer.Option(help="Kept with the answer.")]
PauseId = Annotated[
    str | None, typer.Option("--pause", metavar="ID", help="Which one, if several are open.")
]


@app.command("list")
def list_runs(
    agent: Annotated[str | None, typer.Option(metavar="ID|TITLE", help="Only its runs.")] = None,
    status: Annotated[list[str] | None, typer.Option(help="Such as paused. Repeatable.")] = None,
    search: Annotated[str, typer.Option(help="Part of a title, URL, input or id.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most runs to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List the runs of tasks and agents, newest first."""
    from gofer_cli.client import agent_files, display, open_client

    with open_client() as client:
        agent_id = agent_files.find(client, agent).agent_id if agent else ""
        runs = client.list_runs(agent_id=agent_id, status=status or [], search=search, limit=limit)
    display.print_list(
        runs,
        as_json,
        "No runs were found.",
        id=lambda each: each.run_id,
        status=lambda each: "retrying" if each.retry_pending else each.status,
        created=lambda each: each.created_at,
        title=lambda each: each.title,
    )


@app.command()
def show(run_id: RunId, as_json: AsJson = False) -> None:
    """Show a run as it is now: its blocks, its result and its open questions."""
    from gofer_cli.client import display, open_client, watching

    with open_client() as client:
        run = client.get_run(run_id)
        if as_json:
            print(display.as_json(run))
        else:
            watching.describe(run, client.timeline(run_id))


@app.command()
def watch(
    run_id: RunId,
    out: Annotated[Path | None, typer.Option(help="Save its results here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Follow a run from its start to its end. Ctrl-C leaves it running."""
    from gofer_cli.client import open_client, running, watching

    if out:
        running.check_out(out)
    with open_client() as client:
        client.get_run(run_id)  # fails at once, where a stream would be tried again
        running.conclude(client, watching.follow(client, run_id), out, as_json)


@app.command()
def cancel(
    run_ids: Annotated[list[str], typer.Argument(metavar="RUN...")], as_json: AsJson = False
) -> None:
    """Cancel runs, and print the ids of those that were still going."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        canceled = client.cancel_all(run_ids)
    failed = [run_id for run_id in dict.fromkeys(run_ids) if run_id not in canceled]
    if as_json:
        print(display.as_json({"cancelled": canceled, "failed": failed}))
    elif canceled:
        print("\n".join(canceled))
    if failed:
        raise Invalid(f"Not canceled, being unknown or already over: {', '.join(failed)}.")


@app.command()
def approve(
    run_id: RunId, comment: Comment = "", pause_id: PauseId = None, as_json: AsJson = False
) -> None:
    """Approve what a run is waiting for."""
    _answer(run_id, "approval", pause_id, True, comment, as_json)


@app.command()
def reject(
    run_id: RunId, comment: Comment = "", pause_id: PauseId = None, as_json: AsJson = False
) -> None:
    """Reject what a run is waiting for."""
    _answer(run_id, "approval", pause_id, False, comment, as_json)


@app.command()
def answer(
    run_id: RunId,
    text: Annotated[str, typer.Argument(help="What it asked for, if anything.")] = "",
    stop: Annotated[bool, typer.Option("--stop", help="End the run instead.")] = False,
    pause_id: PauseId = None,
    as_json: AsJson = False,
) -> None:
    """Answer a run's call for help, and let it go on."""
    _answer(run_id, "help", pause_id, not stop, text, as_json)


@app.command()
def resolve(
    run_id: RunId,
    happened: Annotated[bool, typer.Option("--happened", help="The run goes on.")] = False,
    did_not: Annotated[bool, typer.Option("--did-not-happen", help="It is done again.")] = False,
    comment: Comment = "",
    pause_id: PauseId = None,
    as_json: AsJson = False,
) -> None:
    """Say whether an interrupted action reached the site."""
    if happened == did_not:
        raise typer.BadParameter("give one of --happened and --did-not-happen.")
    _answer(run_id, "unknown_action", pause_id, happened, comment, as_json)


@app.command()
def retry(run_id: RunId, out: Out = None, no_wait: NoWait = False, as_json: AsJson = False) -> None:
    """Run it again from the start. If it sent something and then failed, go on from there."""
    _again(run_id, False, out, no_wait, as_json)


@app.command()
def rerun(run_id: RunId, out: Out = None, no_wait: NoWait = False, as_json: AsJson = False) -> None:
    """Go on from the block or item that failed, keeping what was finished."""
    _again(run_id, True, out, no_wait, as_json)


def _again(run_id: str, from_failure: bool, out: Path | None, no_wait: bool, as_json: bool) -> None:
    from gofer_cli.client import open_client, running

    if not no_wait:
        running.check_out(out)
    with open_client() as client:
        start = client.rerun if from_failure else client.retry
        running.perform(client, lambda: start(run_id), out, as_json, wait=not no_wait)


def _answer(
    run_id: str, kind: str, pause_id: str | None, yes: bool, comment: str, as_json: bool
) -> None:
    from gofer_cli.client import display, open_client, questions

    with open_client() as client:
        pause = questions.choose(client, run_id, kind, pause_id)
        answered = client.answer(run_id, pause.pause_id, yes, comment)
    chosen = pause.yes_label if yes else pause.no_label
    display.progress.print(display.line(f"Answered {chosen!r} to: {pause.question}"))
    if as_json:
        print(display.as_json(answered))


@app.command()
def delete(run_id: RunId) -> None:
    """Delete a run for good, with its files, its reruns and the runs that it triggered."""
    from gofer_cli.client import open_client

    with open_client() as client:
        client.delete_run(run_id)
