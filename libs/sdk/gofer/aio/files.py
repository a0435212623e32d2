"""Files, to and from runs."""

from io import BytesIO
from pathlib import Path
from typing import IO
from uuid import uuid4

from gofer.aio.transport import AsyncResource
from gofer.models.runs import Artifact, DownloadedFile
from gofer.wire import segment


class AsyncFiles(AsyncResource):
    async def upload(self, path: str | Path, content: bytes | None = None) -> str:
        """Returns the value for `run_task`'s `files`, or for an agent's file input.

        With `content`, `path` is only its name.
        """
        with Path(path).open("rb") if content is None else BytesIO(content) as file:
            files = {"file": (Path(path).name, file)}
            reply = await self._transport.request("POST", "/upload_file", files=files)
        return str(reply["s3_uri"])

    async def uploads(self) -> list[Artifact]:
        return await self._transport.every(Artifact, "/uploads")

    async def get_upload(self, artifact_id: str) -> Artifact:
        return Artifact(**await self._transport.request("GET", f"/uploads/{segment(artifact_id)}"))

    async def delete_upload(self, artifact_id: str) -> None:
        await self._transport.request("DELETE", f"/uploads/{segment(artifact_id)}")

    async def artifacts(self, run_id: str, *types: str) -> list[Artifact]:
        """A run's files, such as those of the types "download" and "recording"."""
        path = f"/runs/{segment(run_id)}/artifacts"
        items = await self._transport.request("GET", path, params={"artifact_type": types})
        return [Artifact(**item) for item in items]

    async def download(
        self, file: str | Artifact | DownloadedFile, into: str | Path | IO[bytes]
    ) -> None:
        """`file` may be an artifact's id. A path is written only once the whole file has come."""
        artifact_id = file if isinstance(file, str) else file.artifact_id
        if not isinstance(into, str | Path):
            path = f"/artifacts/{segment(artifact_id)}/content"
            async with self._transport.stream("GET", path) as reply:
                async for chunk in reply.aiter_bytes():
                    into.write(chunk)
            return
        part = Path(into).with_name(f".{uuid4().hex}.part")
        try:
            with part.open("xb") as opened:
                await self.download(artifact_id, opened)
            part.replace(into)
        finally:
            part.unlink(missing_ok=True)
