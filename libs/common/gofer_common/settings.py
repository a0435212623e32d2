"""Where a service finds its servers. Fixed for the life of a process; see `config` for the rest."""

from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

_DEFAULT_PORTS = {"http": 80, "https": 443, "nats": 4222, "postgresql": 5432}


class Settings(BaseSettings):
    """Each field is read from the environment variable `GOFER_<FIELD>`."""

    model_config = SettingsConfigDict(env_prefix="GOFER_", hide_input_in_errors=True)

    database_url: SecretStr  # postgresql://user:password@host:port/name
    nats_url: SecretStr  # nats://user:password@host:port
    temporal_address: str  # host:port
    temporal_namespace: str = "default"
    s3_url: str
    s3_access_key: str
    s3_secret_key: SecretStr
    s3_bucket: str = "gofer"
    vault_url: str = ""
    vault_token: SecretStr = SecretStr("")  # given to the vault service alone
    mailpit_smtp_url: SecretStr = SecretStr("")  # takes email while no `smtp-url` is set
    mailpit_url: str = ""  # where people read it

    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str = "http://127.0.0.1:8000"
    link_secret: SecretStr  # signs artifact links
    operator_key: SecretStr = SecretStr("")  # unset, the operator routes refuse everyone

    chromium: str = ""  # the binary for headless runs; unset, it is looked for
    max_sessions: int = 10  # for each browser worker
    drain_s: float = 300  # how long a stopping browser worker goes on serving its sessions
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
        local = {("127.0.0.1", port) for port in (self.port, *self.reserved_ports)}
        return frozenset({*self.servers.values(), *local})
