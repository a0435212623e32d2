"""`gofer deploy vault`: what an administrator does to Vault once. Doing it again is harmless."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import hvac
from hvac import exceptions

from gofer_common.errors import InvalidError, UnavailableError
from gofer_common.settings import VaultSettings
from gofer_vault.login import client_of, explained
from gofer_vault.safe import MOUNT

NAME = "gofer"  # of the policy and the role
POLICY = {
    f"{MOUNT}/data/*": ["create", "read", "update"],
    f"{MOUNT}/metadata/*": ["delete", "list"],
    "auth/token/lookup-self": ["read"],
    "auth/token/renew-self": ["update"],
}
_WATCH_S = 2


def run(url: str, keys: Path | None, ready_file: Path | None) -> None:
    settings = VaultSettings(vault_url=url)
    client = client_of(settings, os.environ.get("VAULT_TOKEN", ""))
    if not (keys or client.token):
        raise InvalidError("Set VAULT_TOKEN to an administrator's token, or pass --keys.")
    configured = False
    while True:
        try:
            with explained(url, "the administrator's token"):
                if keys:
                    _unseal(client, keys)
                if not configured:
                    _configure(client, settings)
                    configured = True
                    print(f"Vault at {url} is ready for Gofer.", flush=True)
        except UnavailableError as error:
            if not ready_file:
                raise
            print(error, file=sys.stderr, flush=True)
        if not ready_file:
            return
        if configured:
            ready_file.touch()
        time.sleep(_WATCH_S)


def _unseal(client: hvac.Client, keys: Path) -> None:
    if not client.sys.is_initialized():
        if keys.exists() and keys.stat().st_size:
            raise InvalidError(f"Vault is empty, but {keys} holds another's key. Move it away.")
        # Opened first: Vault tells its key only once.
        with os.fdopen(os.open(keys, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            made = client.sys.initialize(secret_shares=1, secret_threshold=1)
            json.dump({"unseal_key": made["keys"][0], "token": made["root_token"]}, file)
            file.flush()
            os.fsync(file.fileno())
    try:
        kept = json.loads(keys.read_text())
        unseal_key, client.token = kept["unseal_key"], client.token or kept["token"]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise InvalidError(f"{keys} is missing or damaged, so Vault can't be unsealed.") from None
    if client.sys.is_sealed():
        client.sys.submit_unseal_key(unseal_key)


def _configure(client: hvac.Client, settings: VaultSettings) -> None:
    if f"{MOUNT}/" not in client.sys.list_mounted_secrets_engines()["data"]:
        client.sys.enable_secrets_engine("kv", MOUNT, options={"version": "2"})
    rules = {path: {"capabilities": allowed} for path, allowed in POLICY.items()}
    client.sys.create_or_update_acl_policy(NAME, json.dumps({"path": rules}))
    if not settings.vault_role_id:
        return
    path, roles = settings.vault_auth_path or "approle", client.auth.approle
    if f"{path}/" not in client.sys.list_auth_methods()["data"]:
        client.sys.enable_auth_method("approle", path=path)
    roles.create_or_update_approle(
        NAME,
        token_policies=[NAME],
        token_no_default_policy=True,
        token_ttl="1h",
        token_max_ttl="24h",
        mount_point=path,
    )
    roles.update_role_id(NAME, settings.vault_role_id, path)
    secret_id = settings.vault_secret_id.get_secret_value()
    with suppress(exceptions.InvalidPath):
        if isinstance(roles.read_secret_id(NAME, secret_id, path), dict):
            return
    roles.create_custom_secret_id(NAME, secret_id, mount_point=path)
