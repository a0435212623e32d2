"""Where a service finds its servers. Fixed for the life of a process; see `config` for the rest."""

import hmac
import secrets
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, FilePath, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

_DEFAULT_PORTS = {"http": 80, "https": 443, "nats": 4222, "tls": 4222}
_DEFAULT_PORTS |= {"postgresql": 5432, "postgres": 5432}


class TlsSettings(BaseSettings):
    """Each field is read from the environment variable `GOFER_<FIELD>`."""

    model_config = SettingsConfigDict(
        env_prefix="GOFER_", env_ignore_empty=True, hide_input_in_errors=True
    )

    tls_ca_file: FilePath | None = None  # trusted for Gofer's servers, beside the public roots
    tls_cert_file: FilePath | None = None  # shown to those that ask for one
    tls_key_file: FilePath | None = None

    @field_validator("tls_ca_file")
    @classmethod
    def _holds_certificates(cls, file: Path | None) -> Path | None:
        try:
            if file:
                ssl.create_default_context(cafile=file)
        except OSError:
            raise ValueError("it holds no readable PEM certificate") from None
        return file

    @field_validator("tls_key_file")
    @classmethod
    def _fits_certificate(cls, key: Path | None, info: ValidationInfo) -> Path | None:
        certificate = info.data.get("tls_cert_file")
        if bool(key) != bool(certificate):
            raise ValueError("it and GOFER_TLS_CERT_FILE go together")
        try:
            if certificate:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, key, "")
        except OSError:
            raise ValueError("it is not the unencrypted key of GOFER_TLS_CERT_FILE") from None
        return key


class VaultSettings(TlsSettings):
    vault_url: str = ""
    vault_namespace: str = ""
    # One of three logins, for the vault service alone.
    vault_token: SecretStr = SecretStr("")
    vault_role_id: str = ""
    vault_secret_id: SecretStr = SecretStr("")
    vault_kubernetes_role: str = ""
    vault_jwt_file: Path = Path("/var/run/secrets/kubernetes.io/serviceaccount/token")
    vault_auth_path: str = ""  # unset, `approle` or `kubernetes`

    @property
    def can_enter_vault(self) -> bool:
        has_approle = self.vault_role_id and self.vault_secret_id
        has_login = self.vault_token or has_approle or self.vault_kubernetes_role
        return bool(self.vault_url and has_login)


class Settings(VaultSettings):
    database_url: SecretStr  # postgresql://user:password@host:port/name?sslmode=verify-full
    nats_url: SecretStr  # nats://user:password@host:port, or tls://
    nats_password: SecretStr = SecretStr("")  # of the user that has the service's name
    temporal_address: str  # host:port
    temporal_namespace: str = "default"
    temporal_tls: bool = False
    temporal_api_key: SecretStr = SecretStr("")  # implies TLS
    s3_url: str
    s3_access_key: str
    s3_secret_key: SecretStr
    s3_bucket: str = "gofer"
    s3_region: str = ""  # unset, the bucket is asked
    mailpit_smtp_url: SecretStr = SecretStr("")  # takes email while no `smtp-url` is set
    mailpit_url: str = ""  # where people read it

    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str = "http://127.0.0.1:8000"
    # Signs links. A service that isn't given it can make none that opens.
    link_secret: SecretStr = Field(default_factory=lambda: SecretStr(secrets.token_hex()))
    operator_key: SecretStr = SecretStr("")  # unset, the operator routes refuse everyone

    monitor_port: int = 0  # for probes and metrics, on `host`; unset, there is none
    log_format: Literal["json", "text"] = "json"  # of `gofer serve`
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    chromium: str = ""  # the binary for headless runs; unset, it is looked for
    max_sessions: int = 10  # for each browser worker
    drain_s: float = 300  # how long a stopping service goes on with the work that it holds
    code_wait_s: float = Field(900, gt=0, le=900)  # for a one-time code, or an account's turn
    reserved_ports: list[int] = []  # further loopback ports of the stack, closed to runs

    @field_validator("database_url", "nats_url", "temporal_address", "s3_url", "vault_url")
    @classmethod
    def _has_host_and_port(cls, value: str | SecretStr) -> str | SecretStr:
        text = value.get_secret_value() if isinstance(value, SecretStr) else value
        with suppress(ValueError):  # whose message may quote a password
            url = urlsplit(text if "//" in text else f"//{text}")
            if not text or (url.hostname and url.port != 0):
                return value
        raise ValueError("it has no valid host and port")

    def keyed_digest(self, message: bytes) -> bytes:
        """What only this installation can compute: a stored copy can't be used to test guesses."""
        return hmac.digest(self.link_secret.get_secret_value().encode(), message, "sha256")

    @property
    def servers(self) -> dict[str, tuple[str, int]]:
        """The host and port in each field that names a server."""
        urls = {
            "database_url": urlsplit(self.database_url.get_secret_value()),
            "nats_url": urlsplit(self.nats_url.get_secret_value()),
            "temporal_address": urlsplit(f"//{self.temporal_address}"),
            "s3_url": urlsplit(self.s3_url),
            "vault_url": urlsplit(self.vault_url),
        }
        return {
            field: (url.hostname, url.port or _DEFAULT_PORTS.get(url.scheme, 0))
            for field, url in urls.items()
            if url.hostname
        }

    @property
    def own_endpoints(self) -> frozenset[tuple[str, int]]:
        """The hosts and ports of the stack itself, which no run may reach."""
        local = {
            ("127.0.0.1", port)
            for port in (self.port, self.monitor_port, *self.reserved_ports)
            if port
        }
        return frozenset({*self.servers.values(), *local})
