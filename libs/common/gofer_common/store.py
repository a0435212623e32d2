"""Files in S3-compatible storage, each under its organization's prefix."""

import asyncio
import hashlib
import io
import mimetypes
from collections.abc import AsyncIterator
from typing import IO, BinaryIO, Literal, cast
from urllib.parse import urlsplit

import urllib3
from minio import Minio, S3Error
from minio.deleteobjects import DeleteObject

from gofer_common import tls
from gofer_common.errors import UnavailableError
from gofer_common.ids import new_id
from gofer_common.settings import Settings
from gofer_common.tables import Artifact

ArtifactKind = Literal[
    "download",
    "upload",
    "recording",
    "screenshot_action",
    "screenshot_llm",
    "screenshot_final",
    "value",
]
_CHUNK = 256 * 1024


class Store:
    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.s3_url)
        self.bucket = settings.s3_bucket
        self._client = Minio(
            url.netloc,
            access_key=settings.s3_access_key,
            secret_key=settings.s3_secret_key.get_secret_value(),
            secure=url.scheme == "https",
            region=settings.s3_region or None,
            http_client=urllib3.PoolManager(
                ssl_context=tls.context(settings) if url.scheme == "https" else None,
                timeout=urllib3.Timeout(connect=10, read=300),
                maxsize=10,
                retries=urllib3.Retry(5, backoff_factor=0.2, status_forcelist=[500, 502, 503, 504]),
            ),
        )

    def uri(self, artifact: Artifact) -> str:
        return f"s3://{self.bucket}/{artifact.key}"

    async def create_bucket(self) -> None:
        try:
            if not await asyncio.to_thread(self._client.bucket_exists, self.bucket):
                await asyncio.to_thread(self._client.make_bucket, self.bucket)
        except (S3Error, urllib3.exceptions.MaxRetryError) as error:
            cause = error.code if isinstance(error, S3Error) else error.reason
            if cause != "BucketAlreadyOwnedByYou":
                raise UnavailableError(f"The store (GOFER_S3_URL) refused: {cause}") from None

    async def put(
        self,
        org_id: str,
        run_id: str | None,
        kind: ArtifactKind,
        filename: str,
        content: bytes | IO[bytes],
    ) -> Artifact:
        """Store the bytes, and return the row that the caller then adds."""
        artifact_id = new_id("a")
        key = f"{org_id}/{run_id or 'uploads'}/{artifact_id}"
        content_type = mimetypes.guess_type(filename)[0] or "application/octet-stream"
        file = cast(BinaryIO, io.BytesIO(content) if isinstance(content, bytes) else content)

        def upload() -> tuple[int, str]:
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
            self._client.put_object(self.bucket, key, file, size, content_type)
            return size, digest

        size, sha256 = await asyncio.to_thread(upload)
        return Artifact(
            id=artifact_id,
            org_id=org_id,
            run_id=run_id,
            kind=kind,
            key=key,
            filename=filename,
            content_type=content_type,
            size=size,
            sha256=sha256,
        )

    async def write(self, key: str, content: bytes) -> None:
        """For what is no artifact, and so has no row."""
        await self.write_from(key, io.BytesIO(content), len(content))

    async def write_from(self, key: str, file: IO[bytes], size: int) -> None:
        put = self._client.put_object
        await asyncio.to_thread(put, self.bucket, key, cast(BinaryIO, file), size)

    async def delete(self, key: str) -> None:
        await asyncio.to_thread(self._client.remove_object, self.bucket, key)

    async def keys(self) -> AsyncIterator[str]:
        listed = self._client.list_objects(self.bucket, recursive=True)
        while found := await asyncio.to_thread(next, listed, None):
            yield found.object_name or ""

    async def delete_all(self, prefix: str) -> None:
        def remove() -> None:
            listed = self._client.list_objects(self.bucket, prefix, recursive=True)
            doomed = (DeleteObject(each.object_name or "") for each in listed)
            if failure := next(self._client.remove_objects(self.bucket, doomed), None):
                raise UnavailableError(f"The store didn't delete a file ({failure.code}).")

        await asyncio.to_thread(remove)

    async def stream(self, key: str, offset: int = 0, length: int = 0) -> AsyncIterator[bytes]:
        """A `length` of 0 reads to the end."""
        response = await asyncio.to_thread(
            self._client.get_object, self.bucket, key, offset, length
        )
        try:
            while chunk := await asyncio.to_thread(response.read, _CHUNK):
                yield chunk
        finally:
            response.close()
            response.release_conn()

    async def read(self, key: str) -> bytes:
        return b"".join([chunk async for chunk in self.stream(key)])
