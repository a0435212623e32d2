"""Azure Key Vault, through Microsoft's clients."""

import asyncio
import re
from typing import Any

from gofer_common.contracts.outside import Azure, Reference
from gofer_common.errors import InvalidError, NotFoundError, RefusedError, UnreachableError
from gofer_vault.outside.base import TIMEOUT_S, Item, Route, needs_extra

_FIELDS = {"username": "username_key", "password": "password_key", "totp": "totp_secret_key"}


async def fetch(connection: Azure, reference: Reference, route: Route) -> Item:
    for field, name in reference.place.items():
        if not re.fullmatch(r"[A-Za-z0-9-]{1,127}", name):
            raise InvalidError(f"{field} must be a name of letters, digits and hyphens.")
    return await asyncio.to_thread(_read, connection, reference.place, route)


def _read(connection: Azure, place: dict[str, str], route: Route) -> Item:
    with needs_extra("azure"):
        from azure.core import exceptions
        from azure.identity import ClientSecretCredential
        from azure.keyvault.secrets import SecretClient

    vault, name, fields = place["vault_name"], "", {}
    url = (connection.url or "https://{vault_name}.vault.azure.net").replace("{vault_name}", vault)
    options: dict[str, Any] = {
        "proxies": {"https": route.proxy, "http": route.proxy},
        "use_env_settings": False,
        "connection_verify": route.ca_file or True,
        "connection_timeout": TIMEOUT_S,
        "read_timeout": TIMEOUT_S,
        "retry_total": 1,
    }
    try:
        with (
            ClientSecretCredential(
                connection.tenant_id,
                connection.client_id,
                connection.client_secret,
                authority=connection.authority,
                disable_instance_discovery=True,
                **options,
            ) as identity,
            # A connection's own url, such as a private endpoint's, is trusted with the token.
            SecretClient(
                url, identity, verify_challenge_resource=not connection.url, **options
            ) as client,
        ):
            for field, key in _FIELDS.items():
                if name := place.get(key, ""):
                    fields[field] = client.get_secret(name).value
    except exceptions.ResourceNotFoundError:
        raise NotFoundError(f"The Azure key vault {vault} has no secret {name!r}.") from None
    except exceptions.ClientAuthenticationError:
        raise RefusedError(
            "Azure did not sign in with the connection's tenant_id, client_id and client_secret."
        ) from None
    except exceptions.HttpResponseError as error:
        raise RefusedError(
            f"The Azure key vault {vault} refused {name!r} ({error.status_code}). "
            "The application needs the role Key Vault Secrets User."
        ) from None
    except (exceptions.AzureError, ValueError) as error:
        raise UnreachableError(f"Azure Key Vault failed ({type(error).__name__}).") from None
    return Item(f"{vault}/{place['password_key']}", "password", fields)
