"""`gofer eval`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Measure a model on a suite, and write a report.")

Out = Annotated[
    Path | None,
    typer.Option(help="The report's folder, new or to add to.  [default: gofer-eval/<time>]"),
]
Only = Annotated[list[str] | None, typer.Option(metavar="TASK", help="Run just this. Repeatable.")]
Rest = Annotated[bool, typer.Option("--rest", help="Run only the tasks that --out doesn't have.")]
Failed = Annotated[bool, typer.Option("--failed", help="Run only those that failed in --out.")]
Parallel = Annotated[int, typer.Option(min=1, max=64, help="Runs at a time.")]
Model = Annotated[str | None, typer.Option(metavar="ROUTE", help="A model route.")]
Engine = Annotated[str | None, typer.Option(help="Such as skyvern-2.0, the planner.")]
MaxSteps = Annotated[int, typer.Option(min=1, max=500, help="The most model replies in a run.")]


@app.command()
def miniwob(
    tasks: Annotated[
        Path, typer.Argument(metavar="FILE", help="Task names, such as click-button, one a line.")
    ],
    seed: Annotated[int | None, typer.Option(help="Repeat a problem.  [default: fresh]")] = None,
    out: Out = None,
    only: Only = None,
    rest: Rest = False,
    failed: Failed = False,
    parallel: Parallel = 4,
    model: Model = None,
    engine: Engine = None,
    max_steps: MaxSteps = 25,
) -> None:
    """MiniWoB++ tasks, scored by the pages' own rewards, with the episode timer lifted."""
    from gofer_cli.eval import miniwob, running

    options = running.Options(out, only, rest, failed, parallel, model, engine, max_steps)
    running.evaluate(miniwob.suite(tasks, seed), options)


@app.command()
def webvoyager(
    tasks: Annotated[Path, typer.Argument(metavar="FILE", help="Such as WebVoyager_data.jsonl.")],
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Such as reference_answer.json.")
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="ROUTE", help="The judge's route.")] = None,
    out: Out = None,
    only: Only = None,
    rest: Rest = False,
    failed: Failed = False,
    parallel: Parallel = 4,
    model: Model = None,
    engine: Engine = None,
    max_steps: MaxSteps = 25,
) -> None:
    """Tasks in WebVoyager's format, scored by a judge model."""
    from gofer_cli.eval import running, webvoyager

    options = running.Options(out, only, rest, failed, parallel, model, engine, max_steps)
    running.evaluate(webvoyager.suite(tasks, answers, judge), options)


@app.command()
def apps(
    out: Out = None,
    only: Only = None,
    rest: Rest = False,
    failed: Failed = False,
    parallel: Parallel = 4,
    model: Model = None,
    engine: Engine = None,
    max_steps: MaxSteps = 25,
) -> None:
    """Ten jobs in Django's admin, Roundup and Datasette, checked in the apps' own data."""
    from gofer_cli.eval import apps, running

    options = running.Options(out, only, rest, failed, parallel, model, engine, max_steps)
    running.evaluate(apps.suite(), options)
