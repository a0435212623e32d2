"""`gofer models`."""

from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson, read_unseen

app = typer.Typer(no_args_is_help=True, help="Models that your organization pays for itself.")


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What runs and blocks call it.")],
    model: Annotated[str, typer.Argument(help="PROVIDER/MODEL or, with --base-url, MODEL.")],
    base_url: Annotated[str | None, typer.Option(help="Of an OpenAI-compatible server.")] = None,
    default: Annotated[
        bool, typer.Option("--default", help="Use it unless told otherwise.")
    ] = False,
) -> None:
    """Add a model. Its key is read from a prompt or stdin."""
    from gofer_cli.client import open_client

    provider, _, model_name = ("openai_compatible", "", model) if base_url else model.partition("/")
    config = {
        "api_key": read_unseen("API key").strip() or None,
        "api_base": base_url,
        "is_default": default,
    }
    with open_client() as client:
        print(client.own_models.add(name, provider, model_name, **config).id)


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List them."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        found = client.own_models.list()
    display.print_list(
        found,
        as_json,
        "There are none yet. Add one with `gofer models add`.",
        id=lambda each: each.id,
        name=lambda each: each.config["display_name"],
        provider=lambda each: each.config["provider"],
        model=lambda each: each.config["model_name"],
        default=lambda each: each.config["is_default"],
    )


@app.command()
def remove(model_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Remove a model, and its key."""
    from gofer_cli.client import open_client

    with open_client() as client:
        client.own_models.remove(model_id)
