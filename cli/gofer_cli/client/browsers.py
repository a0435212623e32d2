"""Turning a command's options into a run's choice of browser."""

from pathlib import Path

from gofer import BrowserOptions, Gofer
from gofer_cli.client import naming
from gofer_cli.failure import Invalid


def profile_id(client: Gofer, name: str) -> str:
    """`name` may be an id. An agent's own profiles, which share its title, go by id only."""
    names = {
        each.browser_profile_id: None if each.workflow_permanent_id else each.name
        for each in client.profiles.list()
    }
    return naming.id_of(name, names, "profile", "`gofer profiles list`")


def options(
    client: Gofer,
    session: str | None,
    profile: str | None,
    proxy: str | None,
    headers: list[str] | None,
    address: str | None,
    cdp_headers: list[str] | None,
) -> BrowserOptions:
    return BrowserOptions(
        browser_session_id=session,
        browser_profile_id=profile and profile_id(client, profile),
        proxy_location=proxy,
        extra_http_headers=_headers(headers or []),
        browser_address=address,
        cdp_connect_headers=_headers(cdp_headers or []),
    )


def _headers(arguments: list[str]) -> dict[str, str] | None:
    """A file keeps a token out of the shell's history."""
    headers = {}
    for argument in arguments:
        is_file = argument.startswith("@")
        text = Path(argument[1:]).read_text("utf-8-sig", "replace") if is_file else argument
        if not text.strip():
            raise Invalid(f"{argument or 'The option'} holds no header.")
        for line in filter(str.strip, text.splitlines()):
            name, colon, value = line.partition(":")
            if not colon:
                raise Invalid("Write a header as 'Name: value', one on each line of a file.")
            headers[name.strip()] = value.strip()
    return headers or None
