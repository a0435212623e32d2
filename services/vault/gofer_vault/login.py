"""The service's Vault token: got by a login or given, and renewed before it runs out."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import hvac
import requests
from hvac import exceptions
from requests.adapters import HTTPAdapter

from gofer_common import tls
from gofer_common.errors import UnavailableError
from gofer_common.settings import VaultSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

_REFUSALS = (exceptions.Forbidden, exceptions.Unauthorized)
_TIMEOUT_S = 5  # less than the bus allows, so that the caller hears the cause
_RETRY_S = 5
_AT_LEAST_EVERY_S = 3600


def client_of(settings: VaultSettings, token: str) -> hvac.Client:
    session = requests.Session()
    session.trust_env = False  # secrets must not pass through the shell's HTTP_PROXY
    if settings.vault_url.startswith("https:"):
        session.mount("https://", adapter := HTTPAdapter())
        adapter.init_poolmanager(1, 10, ssl_context=tls.context(settings))
    return hvac.Client(
        settings.vault_url,
        token,
        timeout=_TIMEOUT_S,
        session=session,
        namespace=settings.vault_namespace or None,
    )


@contextmanager
def explained(url: str, credential: str) -> Iterator[None]:
    """Without hvac's own words, which may quote a request."""
    try:
        yield
    except exceptions.VaultDown:
        cause = "is sealed, or down for maintenance"
    except _REFUSALS:
        cause = f"refused {credential}"
    except exceptions.VaultError as error:
        cause = f"failed ({type(error).__name__})"
    except requests.RequestException as error:
        cause = f"can't be reached ({type(error).__name__})"
    else:
        return
    raise UnavailableError(f"Vault at {url} {cause}.") from None


class Login:
    def __init__(self, settings: VaultSettings) -> None:
        self._settings = settings
        self._entering = threading.Lock()
        given = settings.vault_token.get_secret_value()
        self.client = client_of(settings, given)
        self._can_repeat = not given
        role = "ROLE_ID" if settings.vault_role_id else "KUBERNETES_ROLE"
        self.credential = f"GOFER_VAULT_{'TOKEN' if given else role}"

    def signed_in(self, call: Callable[[], T]) -> T:
        """A token that has run out, or was revoked, is replaced once."""
        held = self.client.token
        try:
            return call()
        except _REFUSALS:
            if not self._can_repeat:
                raise
        self._replace(held)
        return call()

    def _replace(self, stale: str) -> None:
        """Sign in, unless another thread has replaced that token meanwhile."""
        with self._entering:
            if self.client.token == stale:
                try:
                    self.client.token = self._sign_in()
                except exceptions.InvalidRequest:  # its answer to a wrong id or role
                    raise exceptions.Forbidden from None

    def _sign_in(self) -> str:
        settings, auth = self._settings, self.client.auth
        path = settings.vault_auth_path
        if settings.vault_role_id:
            ids = settings.vault_role_id, settings.vault_secret_id.get_secret_value()
            answer = auth.approle.login(*ids, use_token=False, mount_point=path or "approle")
        else:
            try:  # read each time: the kubelet replaces it
                jwt = settings.vault_jwt_file.read_text()
            except OSError as error:
                raise UnavailableError(f"GOFER_VAULT_JWT_FILE can't be read: {error}.") from None
            role = settings.vault_kubernetes_role
            answer = auth.kubernetes.login(role, jwt, False, path or "kubernetes")
        return str(answer["auth"]["client_token"])

    async def keep_fresh(self) -> None:
        while True:
            try:
                with explained(self._settings.vault_url, self.credential):
                    left_s = await asyncio.to_thread(self._renew)
                pause_s = min(max(left_s / 3, 0.5), _AT_LEAST_EVERY_S)
            except UnavailableError as error:
                log.error("The token was not renewed. %s", error)
                pause_s = _RETRY_S
            await asyncio.sleep(pause_s)

    def _renew(self) -> float:
        """Returns the seconds that the token has left."""
        tokens = self.client.auth.token
        about = self.signed_in(tokens.lookup_self)["data"]
        if not about["expire_time"]:
            return float("inf")
        left_s = (
            tokens.renew_self()["auth"]["lease_duration"] if about["renewable"] else about["ttl"]
        )
        if left_s < about["creation_ttl"] / 2:  # it is near the age that no renewal can pass
            if self._can_repeat:
                self._replace(self.client.token)
            else:
                log.warning("GOFER_VAULT_TOKEN ends in %d s. Use a periodic one.", left_s)
        return float(left_s)
