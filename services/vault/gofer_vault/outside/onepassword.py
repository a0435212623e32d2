"""1Password, through its SDK and a service account."""

import base64
import json
import re
from importlib.metadata import version
from typing import Any

from gofer_common.contracts.outside import OnePassword, Reference
from gofer_common.errors import InvalidError, RefusedError
from gofer_vault.outside.base import Item, Route, needs_extra

# The SDK takes no proxy, and goes where the token says: so the token must name 1Password itself.
_HOME = re.compile(r"(https://)?([a-z0-9-]+\.)+1password\.(com|eu|ca)/?")
_FIELDS = {  # by the ids of an item's built-in fields
    "username": "username",
    "password": "password",
    "credential": "password",
    "ccnum": "card_number",
    "cvv": "card_cvv",
    "cardholder": "card_holder_name",
    "type": "card_brand",
}


async def fetch(connection: OnePassword, reference: Reference, route: Route) -> Item:
    token = connection.token.strip()
    _check(token)
    with needs_extra("1password"):
        from onepassword.client import Client

    try:
        client = await Client.authenticate(token, "Gofer", version("gofer"))
        found = await client.items.get(reference.place["vault_id"], reference.place["item_id"])
    except Exception as error:  # the SDK raises nothing narrower
        cause = str(error).replace(token, "…")[:300]
        raise RefusedError(f"1Password did not give the item: {cause}") from None
    return as_item(found)


def as_item(found: Any) -> Item:
    fields: dict[str, str] = {}
    for each in found.fields:
        if each.field_type == "Totp":
            fields.setdefault("totp", each.value)
        elif each.id == "expiry" and each.value:  # MM/YYYY
            fields["card_exp_month"], _, fields["card_exp_year"] = each.value.partition("/")
        elif each.id in _FIELDS:
            fields[_FIELDS[each.id]] = each.value
    kind = "credit_card" if "card_number" in fields else "password"
    return Item(found.title, kind, fields, [website.url for website in found.websites])


def _check(token: str) -> None:
    try:
        home = json.loads(base64.urlsafe_b64decode(token.removeprefix("ops_") + "=="))[
            "signInAddress"
        ]
    except (ValueError, KeyError, TypeError):
        raise InvalidError(
            "The 1Password token is not a service account's, which starts with ops_."
        ) from None
    if not _HOME.fullmatch(str(home)):
        raise RefusedError("The 1Password token is for a server that is not 1Password's.")
