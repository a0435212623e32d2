"""Bitwarden and servers like it, through the `bw` command."""

import asyncio
import json
import os
import re
import shutil
from contextlib import suppress
from typing import Any

from gofer_common.contracts.outside import Bitwarden, Reference
from gofer_common.errors import InvalidError, NotFoundError, RefusedError
from gofer_common.places import origins_of
from gofer_vault.outside.base import Item, Route

_LOGIN, _CARD = 1, 3
_CARD_FIELDS = {
    "card_number": "number",
    "card_cvv": "code",
    "card_exp_month": "expMonth",
    "card_exp_year": "expYear",
    "card_brand": "brand",
    "card_holder_name": "cardholderName",
}


async def listing(connection: Bitwarden, route: Route) -> list[dict[str, Any]]:
    """Every item that the account has. Signing in takes seconds, so one listing serves many."""
    if not (program := shutil.which("bw")):
        raise InvalidError(
            "Bitwarden's command is not installed. Run `npm install -g @bitwarden/cli` where the "
            "vault service runs."
        )
    environment = {  # secrets go here, as other users can read a command's arguments
        "PATH": os.environ.get("PATH", ""),
        "HOME": str(route.folder),
        "BITWARDENCLI_APPDATA_DIR": str(route.folder),
        "https_proxy": route.proxy,
        "BW_NOINTERACTION": "true",
        "BW_CLIENTID": connection.client_id,
        "BW_CLIENTSECRET": connection.client_secret,
        "BW_PASSWORD": connection.master_password,
    } | ({"NODE_EXTRA_CA_CERTS": route.ca_file} if route.ca_file else {})

    async def bw(*arguments: str, check: str) -> str:
        process = await asyncio.create_subprocess_exec(
            *(program, *arguments),
            env=environment,
            cwd=route.folder,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            printed, _ = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            raise RefusedError(
                f"Bitwarden's {arguments[0]} failed. Check the connection's {check}."
            )
        return printed.decode()

    if connection.url:
        route.tunnel.is_shut = True  # until it is told, the command's server is Bitwarden's own
        await bw("config", "server", connection.url, check="url")
        route.tunnel.is_shut = False
    await bw("login", "--apikey", check="client_id, client_secret, url and ca_certificate")
    session = await bw("unlock", "--passwordenv", "BW_PASSWORD", "--raw", check="master_password")
    environment["BW_SESSION"] = session.strip()
    try:
        return list(json.loads(await bw("list", "items", check="account")))
    except ValueError:
        raise RefusedError("Bitwarden's command gave no list of items.") from None


async def fetch(connection: Bitwarden, reference: Reference, route: Route) -> Item:
    items = await route.shared(lambda: listing(connection, route))
    place = reference.place
    if collection := place.get("bitwarden_collection_id"):
        items = [item for item in items if collection in (item.get("collectionIds") or ())]
    if reference.kind != "secret":
        wanted = _CARD if reference.kind == "credit_card" else _LOGIN
        items = [item for item in items if item["type"] == wanted]
    if name := place.get("bitwarden_item_id") or place.get("bitwarden_identity_key"):
        found = [item for item in items if name in (item["id"], item["name"])]
    else:
        name = "".join(origins_of([place["url_parameter_key"]])) or "that address"
        found = [item for item in items if name in origins_of(_urls(item))]
    if not found:
        where = " in that collection" if collection else ""
        raise NotFoundError(f"Bitwarden has no item of this kind for {name[:200]}{where}.")
    if len(found) > 1:
        ids = ", ".join(item["id"] for item in found[:5])
        raise InvalidError(f"Bitwarden has {len(found)} items for {name}. Give one's id: {ids}.")
    return _as_item(found[0], reference)


def _as_item(item: dict[str, Any], reference: Reference) -> Item:
    if reference.kind == "credit_card":
        fields = {ours: item["card"].get(theirs) for ours, theirs in _CARD_FIELDS.items()}
    elif reference.kind == "password":
        fields = {name: item["login"].get(name) for name in ("username", "password", "totp")}
    else:
        wanted = reference.place["field"]
        own = [(each["name"] or "", each.get("value")) for each in item.get("fields") or ()]
        named = [*own, *(item.get("identity") or {}).items()]
        values = [value for name, value in named if value and _plain(name) == _plain(wanted)]
        if not values:
            raise NotFoundError(f"The Bitwarden item {item['name']!r} has no field {wanted!r}.")
        fields = {"password": values[0]}
    return Item(item["name"], reference.kind, fields, _urls(item))


def _urls(item: dict[str, Any]) -> list[str]:
    """Without those that are patterns (4), or are never to be matched (5)."""
    uris = (item.get("login") or {}).get("uris") or ()
    return [each["uri"] for each in uris if each.get("uri") and each.get("match") not in (4, 5)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
