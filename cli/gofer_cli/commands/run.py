"""`gofer run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gofer_cli.commands import options
from gofer_cli.commands.options import AsJson, Headed, NoReplay, Out


def run(
    goal: Annotated[str, typer.Argument(help="What to do, in plain language.")],
    url: Annotated[str | None, typer.Option(help="The page to start on.")] = None,
    schema: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|JSON", help="The shape of the output: a JSON Schema or an example."
        ),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    headed: Headed = False,
    credential: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A login that it may use. Repeatable.")
    ] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="A file that it may upload. Repeatable."),
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, help="The most model replies.  [default: 25]")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="ROUTE", help="A model route.")] = None,
    totp_identifier: Annotated[
        str | None, typer.Option(help="The address or number that pushed codes name.")
    ] = None,
    totp_url: Annotated[str | None, typer.Option(help="Where to ask for a one-time code.")] = None,
    no_replay: NoReplay = False,
    ask: options.Ask = False,
    max_cost: options.MaxCost = None,
    max_tokens: options.MaxTokens = None,
    max_calls: options.MaxCalls = None,
    max_minutes: options.MaxMinutes = None,
    engine: Annotated[str | None, typer.Option(help="Such as skyvern-2.0, the planner.")] = None,
    session: options.Session = None,
    profile: options.Profile = None,
    proxy: options.Proxy = None,
    header: options.Headers = None,
    browser_address: options.BrowserAddress = None,
    cdp_header: options.CdpHeaders = None,
) -> None:
    """Do a task in the browser, and save its output, files and recording."""
    from gofer_cli.client import browsers, logins, open_client, running

    shape = None if schema is None else _read_schema(schema)
    running.check_out(out)
    with open_client() as client:
        credential_ids = [logins.id_of(client, name) for name in credential or []]
        files = [client.upload(path) for path in dict.fromkeys(file or [])]
        browser = browsers.options(
            client, session, profile, proxy, header, browser_address, cdp_header
        )
        running.perform(
            client,
            lambda: client.run_task(
                goal,
                url=url,
                schema=shape,
                credential_ids=credential_ids,
                files=files,
                max_steps=max_steps,
                model=model,
                totp_identifier=totp_identifier,
                totp_url=totp_url,
                disable_cache=no_replay,
                ask_person={} if ask else None,
                budget=options.budget(max_cost, max_tokens, max_calls),
                max_minutes=max_minutes,
                engine=engine,
                headed=headed,
                **browser,
            ),
            out,
            as_json,
        )


def _read_schema(argument: str) -> Any:
    from gofer_cli.client import documents

    if argument.lstrip().startswith(("{", "[")):
        return documents.parse(argument, "The schema")
    return documents.read(Path(argument), "The schema file")
