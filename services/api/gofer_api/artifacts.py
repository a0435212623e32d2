"""Stored files: what runs produced, and what callers upload for them."""

import io
import re
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, File, Header, HTTPException, Query, Request, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Caller, GivenKey, authenticate
from gofer_api.context import AppPlatform
from gofer_api.limits import MAX_UPLOAD_MB
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Page
from gofer_common import links, quotas
from gofer_common.db import owned
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.platform import Platform
from gofer_common.tables import Artifact

_MAX_NAME_BYTES = 255
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")

router = APIRouter(tags=["artifacts"])


class ArtifactView(BaseModel):
    artifact_id: str
    artifact_type: str
    organization_id: str
    run_id: str | None
    action_id: str | None
    uri: str
    signed_url: str
    filename: str
    content_type: str
    file_size: int
    checksum: str  # SHA-256
    created_at: datetime
    modified_at: datetime


class Uploaded(BaseModel):
    s3_uri: str
    presigned_url: str


@router.get("/runs/{run_id}/artifacts")
async def list_artifacts(
    run: OwnRun, platform: AppPlatform, artifact_type: Annotated[list[str] | None, Query()] = None
) -> list[ArtifactView]:
    """Oldest first."""
    query = owned(Artifact, run.org_id).where(Artifact.run_id == run.id)
    if artifact_type:
        query = query.where(col(Artifact.kind).in_(artifact_type))
    rows = await platform.db.all(query.order_by(col(Artifact.created_at)))
    return [_view(platform, row) for row in rows]


@router.get("/artifacts/{artifact_id}/content", response_class=StreamingResponse)
async def get_artifact_content(
    artifact_id: str,
    request: Request,
    platform: AppPlatform,
    key: GivenKey,
    org: str = "",
    expires: int = 0,
    signature: str = "",
    byte_range: Annotated[str, Header(alias="range")] = "",
) -> StreamingResponse:
    """The file's bytes, for an API key or a signed link."""
    if not signature:
        org = (await authenticate(request, platform, key)).org_id
    elif refusal := links.refusal(platform.settings, org, artifact_id, expires, signature):
        raise HTTPException(403, refusal)
    artifact = await platform.db.get(Artifact, org, artifact_id, "artifact")
    headers = _headers(artifact)
    if part := _part(byte_range, artifact.size):
        headers["content-range"] = f"bytes {part[0]}-{part[-1]}/{artifact.size}"
        headers["content-length"] = str(len(part))
        content = platform.store.stream(artifact.key, part.start, len(part))
        return StreamingResponse(content, 206, headers)
    return StreamingResponse(platform.store.stream(artifact.key), headers=headers)


@router.post("/upload_file")
async def upload_file(
    file: Annotated[UploadFile | str, File()],
    request: Request,
    caller: Caller,
    platform: AppPlatform,
) -> Uploaded:
    """Store a file that a task may give to a site. Pass its `s3_uri` in the task's `files`."""
    if len((await request.form()).getlist("file")) > 1:
        raise InvalidError("Send one `file`, as a multipart part with a file name.")
    if isinstance(file, str):  # all that Skyvern's SDK can send
        file = UploadFile(io.BytesIO(file.encode()), filename="upload.txt")
    if (file.size or 0) > MAX_UPLOAD_MB * quotas.MB:
        raise HTTPException(413, f"The file is larger than the limit of {MAX_UPLOAD_MB} MB.")
    (await quotas.standing(platform.db, caller.org_id)).require_room_for_file()
    artifact = await platform.store.put(caller.org_id, None, "upload", _bare_name(file), file.file)
    await platform.db.add(artifact)
    url = links.artifact_url(platform.settings, artifact)
    return Uploaded(s3_uri=platform.store.uri(artifact), presigned_url=url)


@router.get("/uploads")
async def list_uploads(caller: Caller, platform: AppPlatform, page: Page) -> list[ArtifactView]:
    """Newest first. They don't expire, as an agent or a schedule may name them."""
    query = _uploads(caller.org_id).order_by(col(Artifact.id).desc())
    return [_view(platform, row) for row in await platform.db.all(page.of(query))]


async def _own_upload(upload_id: str, caller: Caller, platform: AppPlatform) -> Artifact:
    if upload := await platform.db.first(_uploads(caller.org_id).where(Artifact.id == upload_id)):
        return upload
    raise NotFoundError(f"There is no upload {upload_id}.")


OwnUpload = Annotated[Artifact, Depends(_own_upload)]


@router.get("/uploads/{upload_id}")
async def get_upload(upload: OwnUpload, platform: AppPlatform) -> ArtifactView:
    """`upload_id` is its `artifact_id`, with which its `s3_uri` ends."""
    return _view(platform, upload)


@router.delete("/uploads/{upload_id}", status_code=204)
async def delete_upload(upload: OwnUpload, platform: AppPlatform) -> None:
    await platform.db.delete(upload)
    await platform.store.delete(upload.key)


def _uploads(org_id: str) -> SelectOfScalar[Artifact]:
    return owned(Artifact, org_id).where(col(Artifact.run_id).is_(None))


async def upload_ids(platform: Platform, org_id: str, uris: list[str]) -> list[str]:
    """The artifacts that `uris` name, all of which must be this organization's uploads."""
    if not uris:
        return []
    ids = [uri.rpartition("/")[2] for uri in uris]
    query = owned(Artifact, org_id).where(Artifact.kind == "upload", col(Artifact.id).in_(ids))
    found = {platform.store.uri(row): row for row in await platform.db.all(query)}
    by_name: dict[str, str] = {}
    for uri in uris:
        if uri not in found:
            raise InvalidError(f"files: {uri} is not an s3_uri that upload_file returned.")
        upload = found[uri]
        if by_name.setdefault(upload.filename, upload.id) != upload.id:
            raise InvalidError(f"files: two files are named {upload.filename}.")
    return list(by_name.values())


def _bare_name(file: UploadFile) -> str:
    name = PureWindowsPath(file.filename or "").name  # folders end at either kind of slash
    if name in ("", "..") or re.search(r"[\0-\x1f\ud800-\udfff]", name):
        raise InvalidError("The file needs a name, with no control characters.")
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise InvalidError(f"The file's name is longer than the limit of {_MAX_NAME_BYTES} bytes.")
    return name


def _view(platform: Platform, artifact: Artifact) -> ArtifactView:
    return ArtifactView(
        artifact_id=artifact.id,
        artifact_type=artifact.kind,
        organization_id=artifact.org_id,
        run_id=artifact.run_id,
        action_id=artifact.action_id,
        uri=platform.store.uri(artifact),
        signed_url=links.artifact_url(platform.settings, artifact),
        filename=artifact.filename,
        content_type=artifact.content_type,
        file_size=artifact.size,
        checksum=artifact.sha256,
        created_at=artifact.created_at,
        modified_at=artifact.created_at,
    )


def _headers(artifact: Artifact) -> dict[str, str]:
    # A site's or a caller's file must never render as a page of the api's origin.
    gofers_own = artifact.kind == "recording" or artifact.kind.startswith("screenshot")
    plain_name = re.sub(r"[^A-Za-z0-9. _()-]", "_", artifact.filename)
    return {
        "content-type": artifact.content_type,
        "content-length": str(artifact.size),
        "content-disposition": (
            f'{"inline" if gofers_own else "attachment"}; filename="{plain_name}"; '
            f"filename*=UTF-8''{quote(artifact.filename, safe='')}"
        ),
        "x-content-type-options": "nosniff",
        "accept-ranges": "bytes",
        "cache-control": "private",
    }


def _part(header: str, size: int) -> range | None:
    """The one range that the header asks for. HTTP lets a server ignore any other form."""
    match = _RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        part = range(max(size - int(last), 0), size)
    else:
        part = range(int(first), min(int(last) + 1, size) if last else size)
    if not part:
        detail = f"The range is outside the file's {size} bytes."
        raise HTTPException(416, detail, {"content-range": f"bytes */{size}"})
    return part
