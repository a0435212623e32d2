"""Vaults kept elsewhere. A new one is a module here, its connection's model, and an entry below."""

from collections.abc import Awaitable, Callable
from typing import Any

from gofer_common.contracts.outside import Reference
from gofer_vault.outside import aws, azure, bitwarden, onepassword
from gofer_vault.outside.base import Item, Route

VAULTS: dict[str, Callable[[Any, Reference, Route], Awaitable[Item]]] = {
    "aws": aws.fetch,
    "azure_vault": azure.fetch,
    "bitwarden": bitwarden.fetch,
    "1password": onepassword.fetch,
}
