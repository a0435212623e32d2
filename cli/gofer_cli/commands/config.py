"""`gofer config`."""

import json
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson, read_unseen
from gofer_cli.connection import connect
from gofer_cli.failure import Failure, notice
from gofer_common.config_names import NAMES, SECRET_NAMES

app = typer.Typer(no_args_is_help=True, help="Change the model, its key and the allowed hosts.")


def friendly(name: str) -> str:
    """`GOFER_MODEL_API_KEY` becomes `model-api-key`."""
    return name.upper().removeprefix("GOFER_").lower().replace("_", "-")


_BY_FRIENDLY_NAME = {friendly(name): name for name in NAMES}
Name = Annotated[
    str, typer.Argument(help=f"{', '.join(_BY_FRIENDLY_NAME)}; or its environment variable.")
]


@app.command("set")
def set_value(
    name: Name,
    value: Annotated[
        str | None,
        typer.Argument(help="Left out, it is read from a prompt or stdin: best for a key."),
    ] = None,
) -> None:
    """Save a setting. It takes effect at once, and is kept."""
    setting = _setting(name)
    if value in (None, "-"):
        value = read_unseen(name, hidden=setting in SECRET_NAMES)
    if not value or not value.strip():
        raise Failure(f"The value is empty. To remove the setting: gofer config unset {name}")
    _save(setting, value.strip())
    notice(f"Saved {friendly(setting)}.")


@app.command()
def allow(host: Annotated[str, typer.Argument(help="`host` or `host:port`.")]) -> None:
    """Let runs reach one more private host."""
    from gofer_cli import allowed_hosts

    hosts = [each.strip() for each in allowed_hosts.read(connect())[1]]
    allowed = ",".join(dict.fromkeys(filter(None, [*hosts, host])))
    _save("GOFER_ALLOW_HOSTS", allowed)
    notice(f"Runs may reach: {allowed}")


@app.command()
def unset(name: Name) -> None:
    """Remove a setting."""
    setting = _setting(name)
    was_set = _save(setting, None)
    notice(f"Removed {friendly(setting)}." if was_set else f"{friendly(setting)} was not set.")


@app.command("list")
def list_values(as_json: AsJson = False) -> None:
    """Show the settings in effect, and where each came from. Keys are never shown."""
    settings = connect().operator("GET", "/operator/config")
    if as_json:
        print(json.dumps(settings, indent=2))
        return
    if not settings:
        notice("Nothing is set. See `gofer config set --help`.")
    for setting in settings:
        print(f"{friendly(setting['name']):<20}{setting['source']:<13}{setting['value']}")


def _setting(name: str) -> str:
    if setting := _BY_FRIENDLY_NAME.get(friendly(name)):
        return setting
    # Not the whole of `name=value`: the value may be a key.
    if "=" in name:
        raise Failure(f"Put a space after the name: gofer config set {name.split('=')[0]} VALUE")
    raise Failure(f"There is no setting {name!r}. There are: {', '.join(_BY_FRIENDLY_NAME)}.")


def _save(setting: str, value: str | None) -> bool:
    body = {"source": "saved", "values": {setting: value}}
    return bool(connect().operator("PUT", "/operator/config", body)["changed"])
