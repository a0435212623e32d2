"""Teaching by showing, from a terminal."""

import shlex

import typer

from gofer import Gofer, GoferError
from gofer_cli.client import display
from gofer_cli.failure import notice


def teach(client: Gofer, goal: str, url: str) -> None:
    session = client.sessions.create(url=url)
    try:
        client.routines.start_teaching(session.browser_session_id, goal)
        notice(f"Open this, take over, and do the job:\n{session.app_url}")
        question = "When it is done, type words of the page that prove it, or just press Enter"
        while True:
            evidence = typer.prompt(question, default="", show_default=False, err=True)
            try:
                taught = client.routines.save_teaching(session.browser_session_id, evidence or None)
                break
            except GoferError as error:
                if error.status_code != 422:
                    raise
                notice(str(error))
    finally:
        client.sessions.close(session.browser_session_id)
    for step in taught.steps:
        display.progress.print(display.line(step, "dim"))
    logins = [word for each in taught.credential_ids for word in ("--credential", each)]
    command = shlex.join(["gofer", "run", goal, "--url", taught.routine.url or url, *logins])
    notice(f"To replay it: {display.printable(command)}")
    print(taught.routine.routine_id)
