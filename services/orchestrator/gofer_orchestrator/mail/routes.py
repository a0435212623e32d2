"""The way to a mail server that a tenant names: the egress policy, and its login."""

import re
from dataclasses import replace

from gofer_common.egress import load_policy
from gofer_common.errors import InvalidError
from gofer_common.mail.connection import Route, origin_of
from gofer_common.mail_servers import TLS_PORTS, MailServer
from gofer_orchestrator import templates
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls.secrets import Secrets


def written_origins(host: str | None) -> list[str]:
    """None if a template decides the host."""
    is_written = host and not templates.is_template(host)
    return list(filter(None, [origin_of(host)])) if host and is_written else []


async def tenants_route(ctx: Context, host: str, port: int, username: str, password: str) -> Route:
    """The login may hold placeholders, which the vault fills for this host alone."""
    host = host.strip().lower()
    if not re.fullmatch(r"[\w.-]+", host, re.A):
        raise InvalidError("The mail host must be a name alone, with no scheme, login or port.")
    addresses = await (await load_policy(ctx.platform)).resolve(host, port)
    secrets = Secrets(ctx, origin_of(host))
    server = MailServer(host, port, port in TLS_PORTS, await secrets.fill(username))
    server = replace(server, password=await secrets.fill(password))
    return Route(server, list(map(str, addresses)))
