"""A run's questions for a person: showing them, and choosing the one to answer."""

from rich.console import Console
from rich.text import Text

from gofer import Gofer, Pause
from gofer_cli.client.display import line, local_time, printable, progress
from gofer_cli.failure import Invalid

_COMMANDS = {
    "approval": ("approve", "reject"),
    "help": ("answer", "answer --stop"),
    "unknown_action": ("resolve --happened", "resolve --did-not-happen"),
}


def show(console: Console, pause: Pause) -> None:
    until = local_time(pause.expires_at)
    console.print(line(f"{pause.block_label} waits for an answer, until {until}:", "bold yellow"))
    for text in pause.question.splitlines():
        console.print(Text(f"  {printable(text)}"))
    console.print(Text.assemble("  ", ("Open ", "dim"), line(pause.url or "")))
    if pause.live_url:
        console.print(Text.assemble("  ", ("Browser ", "dim"), line(pause.live_url)))
    for label, command in zip(
        (pause.yes_label, pause.no_label), _COMMANDS[pause.kind], strict=True
    ):
        typed = f"gofer runs {command} {pause.run_id} --pause {pause.pause_id}"
        console.print(Text.assemble("  ", line(f"{label}:", "dim"), " ", line(typed)))


def choose(client: Gofer, run_id: str, kind: str, pause_id: str | None) -> Pause:
    """The api says so if a named pause is closed. An approval never answers the other kind."""
    asked = [p for p in client.pauses(run_id) if (p.pause_id == pause_id if pause_id else p.url)]
    fitting = [pause for pause in asked if pause.kind == kind]
    if len(fitting) == 1:
        return fitting[0]
    for pause in asked:
        if pause.url:
            show(progress, pause)
    if fitting:
        raise Invalid(f"Run {run_id} has {len(fitting)} open questions. Choose one with --pause.")
    wanted = {"help": "call for help", "unknown_action": "question about an action"}.get(kind, kind)
    raise Invalid(f"Run {run_id} has no open {wanted}{f' {pause_id}' if pause_id else ''}.")
