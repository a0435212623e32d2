"""`gofer agent`."""

from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.commands import options
from gofer_cli.commands.options import AsJson, Headed, NoReplay, NoWait, Out
from gofer_cli.failure import Invalid, notice

app = typer.Typer(help="Check, save and run agents: chains of blocks.", no_args_is_help=True)

AgentName = Annotated[str, typer.Argument(metavar="ID|TITLE")]


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")], as_json: AsJson = False
) -> None:
    """Report every fault in agent files. Needs no running Gofer."""
    from gofer_cli.client import agent_files, display

    verdicts = {path: agent_files.check(path) for path in files}
    if as_json:
        print(display.as_json([agent_files.described(*each) for each in verdicts.items()]))
    else:
        for path, verdict in verdicts.items():
            found = agent_files.lines(path, verdict.faults)
            found += agent_files.lines(path, verdict.warnings, "warning: ")
            for text in found + ([f"{path}: ok"] if verdict.valid else []):
                display.results.print(display.line(text))
    if faults := sum(len(verdict.faults) for verdict in verdicts.values()):
        raise Invalid(f"Found {display.counted(faults, 'fault')}.")


@app.command()
def push(
    file: Path,
    agent_id: Annotated[
        str | None, typer.Option("--id", help="The agent to update.  [default: by its title]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save a file as a new agent or a new version, and print the agent's id."""
    from gofer_cli.client import agent_files, display, open_client

    with open_client() as client:
        saved = agent_files.push(client, file, agent_id, as_json)
    display.progress.print(display.line(agent_files.outcome(saved)))
    print(display.as_json(saved) if as_json else saved.agent_id)


@app.command()
def pull(
    agent: AgentName,
    version: Annotated[int | None, typer.Option(min=1, help="[default: the latest]")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not YAML.")] = False,
) -> None:
    """Print an agent as a file, which `push` takes."""
    from gofer_cli.client import agent_files, display, open_client

    with open_client() as client:
        document = client.agents.definition(agent_files.find(client, agent).agent_id, version)
    print(f"{display.as_json(document)}\n" if as_json else agent_files.as_yaml(document), end="")


@app.command()
def run(
    agent: Annotated[str, typer.Argument(metavar="FILE|ID|TITLE", help="A file is pushed first.")],
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            "-i",
            metavar="KEY=VALUE",
            help="Repeatable. A file or JSON may be @PATH, and a credential its name.",
        ),
    ] = None,
    inputs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Inputs, as a JSON or YAML object.")
    ] = None,
    out: Out = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
    headed: Headed = False,
    no_replay: NoReplay = False,
    ask: options.Ask = False,
    max_cost: options.MaxCost = None,
    max_tokens: options.MaxTokens = None,
    max_calls: options.MaxCalls = None,
    max_minutes: options.MaxMinutes = None,
    session: options.Session = None,
    profile: options.Profile = None,
    proxy: options.Proxy = None,
    header: options.Headers = None,
    browser_address: options.BrowserAddress = None,
    cdp_header: options.CdpHeaders = None,
) -> None:
    """Run an agent, and save its output, files and recordings."""
    from gofer_cli.client import agent_files, agent_inputs, browsers, display, open_client, running

    if not no_wait:
        running.check_out(out)
    with open_client() as client:
        if agent_files.is_file(agent):
            pushed = agent_files.push(client, Path(agent), None, as_json)
            display.progress.print(display.line(agent_files.outcome(pushed), "dim"))
            agent = pushed.agent_id
        found = agent_files.find(client, agent)
        given = agent_inputs.gather(client, found, pairs or [], inputs)
        browser = browsers.options(
            client, session, profile, proxy, header, browser_address, cdp_header
        )
        running.perform(
            client,
            lambda: client.run_agent(
                found.agent_id,
                given,
                headed=headed,
                disable_cache=no_replay,
                ask_person={} if ask else None,
                budget=options.budget(max_cost, max_tokens, max_calls),
                max_minutes=max_minutes,
                **browser,
            ),
            out,
            as_json,
            wait=not no_wait,
        )


@app.command("list")
def list_agents(
    search: Annotated[str, typer.Option(help="Part of a title, folder or parameter.")] = "",
    tag: Annotated[
        list[str] | None, typer.Option(help="label, key:value or key:*. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the agents, newest first."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        agents = client.agents.list(search, tag or [])
    display.print_list(
        agents,
        as_json,
        "No agents were found. `gofer agent push FILE` saves one.",
        id=lambda each: each.agent_id,
        version=lambda each: each.version,
        title=lambda each: each.title,
        inputs=lambda each: list(each.input_types),
        tags=lambda each: each.tags,
    )


@app.command()
def delete(agent: AgentName, as_json: AsJson = False) -> None:
    """Delete an agent. Its runs stay."""
    from gofer_cli.client import agent_files, display, open_client

    with open_client() as client:
        agent_id = agent_files.find(client, agent).agent_id
        client.agents.delete(agent_id)
    notice(f"Deleted {agent_id}.")
    if as_json:
        print(display.as_json({"deleted": agent_id}))


@app.command()
def schema(
    as_json: Annotated[bool, typer.Option("--json", help="It is JSON in any case.")] = False,
) -> None:
    """Print the JSON Schema of an agent file, for editors. Needs no running Gofer."""
    from gofer_cli.client import display
    from gofer_orchestrator.definitions.schema import json_schema

    print(display.as_json(json_schema()))
