"""The fields that say where files are uploaded."""

from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from gofer_common import sealed
from gofer_common.tables import Artifact
from gofer_orchestrator import templates, written_urls
from gofer_orchestrator.blocks.base import Block, Hide, OptionalText
from gofer_orchestrator.context import Context
from gofer_orchestrator.storage import choosing, opening

_NEEDED = {
    "s3": ("s3_bucket", "aws_access_key_id", "aws_secret_access_key"),
    "azure": (
        *("azure_storage_account_name", "azure_storage_account_key"),
        "azure_blob_container_name",
    ),
    "sftp": ("sftp_host", "sftp_username"),
    "google_drive": ("google_credential_id",),
}
_ADDRESSES = {"s3": "endpoint_url", "azure": "azure_endpoint_url", "sftp": "sftp_host"}
_SECRETS = {
    **dict.fromkeys(("aws_access_key_id", "aws_secret_access_key"), "s3"),
    "azure_storage_account_key": "azure",
    **dict.fromkeys(("sftp_password", "sftp_private_key", "sftp_private_key_passphrase"), "sftp"),
}


class Destination(Block):
    ignored_keys = frozenset({"continue_on_empty"})

    path: OptionalText = None
    """The folder or prefix. Unset, the top."""
    prompt: OptionalText = None
    """Which files to upload, in plain language. The model chooses by their names."""
    overwrite: bool = False
    """Replace a different file of the same name. Otherwise the new one gets another name."""
    s3_bucket: OptionalText = None
    """S3: the bucket."""
    aws_access_key_id: OptionalText = None
    """S3: the key's id. Sealed when saved."""
    aws_secret_access_key: OptionalText = None
    """S3: the key. Sealed when saved."""
    region_name: OptionalText = None
    """S3: the bucket's region. Unset, us-east-1."""
    endpoint_url: OptionalText = None
    """S3: the address of a service other than Amazon's."""
    azure_storage_account_name: OptionalText = None
    """Azure: the storage account."""
    azure_storage_account_key: OptionalText = None
    """Azure: the account's key. Sealed when saved."""
    azure_blob_container_name: OptionalText = None
    """Azure: the container."""
    azure_folder_path: OptionalText = None
    """Azure: a folder that `path` is within."""
    azure_endpoint_url: OptionalText = None
    """Azure: the account's address, if it is not in the public cloud."""
    sftp_host: OptionalText = None
    """SFTP: the server's name or address."""
    sftp_port: int = Field(default=22, ge=1, le=65535)
    """SFTP: its port."""
    sftp_username: OptionalText = None
    """SFTP: the account."""
    sftp_password: OptionalText = None
    """SFTP: its password. Sealed when saved."""
    sftp_private_key: OptionalText = None
    """SFTP: its private key, in OpenSSH or PEM form. Sealed when saved."""
    sftp_private_key_passphrase: OptionalText = None
    """SFTP: the key's passphrase. Sealed when saved."""
    sftp_remote_path: OptionalText = None
    """SFTP: a folder that `path` is within. Unset, the account's own."""
    sftp_host_key: OptionalText = None
    """SFTP: the server's public key or SHA256 fingerprint. Unset, the one first seen."""
    google_credential_id: OptionalText = None
    """Drive: a secret credential that holds a Google key."""
    google_drive_folder_id: OptionalText = None
    """Drive: the id or address of a folder that `path` is within. Unset, My Drive."""

    @property
    def storage(self) -> str:
        raise NotImplementedError

    @field_validator(*_SECRETS)
    @classmethod
    def _is_portable(cls, value: str | None, info: ValidationInfo) -> str | None:
        if value and value.strip().startswith("skyvern_enc:"):
            raise ValueError(
                f"{info.field_name} was encrypted by the Skyvern server that exported it, and no "
                "other can read it. Write the key itself; it is sealed when the agent is saved"
            )
        return value

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        missing = [name for name in _NEEDED.get(self.storage, ()) if not getattr(self, name)]
        if self.storage == "sftp" and not (self.sftp_password or self.sftp_private_key):
            missing.append("sftp_password or sftp_private_key")
        if missing:
            raise ValueError(f"An upload to {self.storage} needs {', '.join(missing)}")
        return self

    @property
    def addresses(self) -> list[str]:
        return list(filter(None, [self._home(self.storage)])) if self.storage in _ADDRESSES else []

    def _home(self, kind: str) -> str:
        """Empty if the address is known only when the block runs."""
        address = (getattr(self, _ADDRESSES[kind]) or "").strip()
        if templates.is_template(address):
            address = "" if kind == "sftp" else written_urls.in_field(address)
            if not address:
                return ""
        return opening.home(kind, address, self.sftp_port)

    def without_secrets(self, hide: Hide) -> dict[str, Any]:
        return {
            name: hide(f"{name} of {self.label}", templates.render(value, {}), self._home(kind))
            for name, kind in _SECRETS.items()
            if (value := getattr(self, name))
            and not (templates.names(value) or sealed.PLACEHOLDER.search(value))
        }

    async def upload(self, ctx: Context, files: list[Artifact]) -> list[str]:
        """Returns the files' URIs."""
        if files and self.prompt:
            files = await choosing.described(ctx, files, await ctx.variables.render(self.prompt))
        if not files:
            await ctx.tell(f"{self.label} had no files to upload.")
            return []
        return await opening.upload(ctx, self, files)
