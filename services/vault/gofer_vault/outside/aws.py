"""AWS Secrets Manager, through boto3."""

import asyncio
from contextlib import closing

from gofer_common.contracts.outside import Aws, Reference
from gofer_common.errors import InvalidError, NotFoundError, RefusedError, UnreachableError
from gofer_vault.outside.base import TIMEOUT_S, Item, Route, needs_extra


async def fetch(connection: Aws, reference: Reference, route: Route) -> Item:
    name = reference.place["aws_key"]
    return Item(
        name, "secret", {"password": await asyncio.to_thread(_read, connection, name, route)}
    )


def _read(connection: Aws, name: str, route: Route) -> str:
    with needs_extra("aws"):
        import boto3
        from botocore import config, exceptions

    try:
        session = boto3.Session(  # with keys given, it looks for none of the machine's
            connection.access_key_id, connection.secret_access_key, region_name=connection.region
        )
        options = config.Config(
            proxies={"https": route.proxy},
            connect_timeout=TIMEOUT_S,
            read_timeout=TIMEOUT_S,
            retries={"mode": "standard", "total_max_attempts": 2},
            ignore_configured_endpoint_urls=True,
            defaults_mode="standard",  # "auto" asks the machine's metadata service
        )
        with closing(
            session.client(
                "secretsmanager", endpoint_url=connection.url, verify=route.ca_file, config=options
            )
        ) as client:
            value = client.get_secret_value(SecretId=name).get("SecretString")
    except exceptions.ClientError as error:
        code = str(error.response.get("Error", {}).get("Code"))[:60]
        if code == "ResourceNotFoundException":
            raise NotFoundError(
                f"AWS Secrets Manager has no {name!r} in {connection.region}."
            ) from None
        raise RefusedError(
            f"AWS Secrets Manager refused {name!r} ({code}). Check the connection's keys, and "
            "that they allow secretsmanager:GetSecretValue."
        ) from None
    except (exceptions.BotoCoreError, ValueError) as error:
        raise UnreachableError(f"AWS Secrets Manager failed ({type(error).__name__}).") from None
    if not isinstance(value, str):
        raise InvalidError(f"The AWS secret {name!r} is binary. Store it as text.")
    return value
