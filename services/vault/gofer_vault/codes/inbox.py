"""Reading what has arrived in the IMAP inbox that a login's codes go to."""

from datetime import datetime

from gofer_common.contracts.vault import Inbox
from gofer_common.egress import load_policy
from gofer_common.errors import RefusedError
from gofer_common.mail import connection, imap, received
from gofer_common.mail_servers import TLS_PORTS, MailServer
from gofer_common.platform import Platform
from gofer_common.tables import Credential
from gofer_vault.codes.finding import Found, find
from gofer_vault.sites import may_type

_NEWEST = 10


async def route_to(
    platform: Platform, inbox: Inbox, login: Credential, fields: dict[str, str]
) -> connection.Route:
    home = connection.origin_of(inbox.host)
    if not may_type(home, login.origins, [home]):
        raise RefusedError(
            f"The password of the credential {login.name!r} was not sent to {inbox.host}. "
            f"To allow it, list {home} in its `origins`."
        )
    addresses = await (await load_policy(platform)).resolve(inbox.host, inbox.port)
    account = fields.get("username", login.username), fields.get("password", "")
    server = MailServer(inbox.host, inbox.port, inbox.port in TLS_PORTS, *account)
    return connection.Route(server, list(map(str, addresses)))


async def arrived(
    route: connection.Route, inbox: Inbox, since: datetime
) -> list[tuple[int, Found]]:
    """Newest first, each with a number that is higher for a later message."""
    folder = imap.Folder(route)

    def read() -> list[tuple[int, Found]]:
        folder.open(inbox.folder)
        texts = {"FROM": inbox.sender} if inbox.sender else {}
        messages = []
        for listed in folder.find(texts, since.replace(microsecond=0))[:_NEWEST]:
            email = received.describe(listed, folder.fetch(listed) or b"")
            found = find(email["body"]) if len(email["body"]) > 10 else Found()
            code = found.code or find(f"Subject line:\n{email['subject']}\n{email['body']}").code
            # UIDs alone start again when a server rebuilds the folder.
            number = int(listed.received.timestamp()) * 10**9 + listed.uid % 10**9
            messages.append((number, Found(code, found.links)))
        return messages

    try:
        return await connection.in_thread(read)
    finally:
        connection.THREADS.submit(folder.close)
