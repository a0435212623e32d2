"""The files that a block is given, and those that it makes."""

import asyncio
import re
from tempfile import TemporaryFile
from typing import IO

from gofer_common import links
from gofer_common.db import owned
from gofer_common.downloads import DOWNLOADS, downloads_of, save_download
from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import InvalidError, NotFoundError, UnreachableError
from gofer_common.filenames import safe_name
from gofer_common.places import origin
from gofer_common.tables import Artifact, Run
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls import receiving

FETCH_S = 600
MAX_FETCHED_BYTES = 2 * 1024**3


async def resolve(ctx: Context, reference: str) -> Artifact:
    """An upload's s3_uri, a link of Gofer's own, a download of this run, or a web address."""
    reference = reference.strip()
    platform, query = ctx.platform, owned(Artifact, ctx.run.org_id)
    own_link = re.escape(links.public_url(platform.settings, "/v1/artifacts/")) + r"(\w+)/content"
    if reference.startswith(DOWNLOADS):
        name = reference.removeprefix(DOWNLOADS)
        query = downloads_of(ctx.run.org_id, ctx.run.id).where(Artifact.filename == name)
        absent = f"This run has downloaded no file named {name[:200]}."
    elif reference.startswith("s3://") and reference.isprintable():
        key = reference.removeprefix(f"s3://{platform.store.bucket}/")
        query = query.where(Artifact.id == key.rpartition("/")[2], Artifact.key == key)
        absent = f"{reference[:200]} is not an s3_uri that this organization has uploaded."
    elif linked := re.match(own_link, reference):
        query = query.where(Artifact.id == linked[1])
        absent = f"{linked[1][:100]} is no upload of this organization, and no file of this run."
    elif origin(reference):
        once = ("file", ctx.row.id, reference)  # another block may find it changed
        return await ctx.recent.get(once, lambda: _fetch(ctx, reference))
    else:
        raise InvalidError(
            f"{reference[:200]!r} is no file. Give an s3_uri, an http(s) address or "
            f"{DOWNLOADS}<name>."
        )
    if (artifact := await platform.db.first(query)) and await _may_read(ctx, artifact):
        return artifact
    raise NotFoundError(absent)


async def _may_read(ctx: Context, artifact: Artifact) -> bool:
    """Uploads, and the files of this run: those of its parent, children and earlier self too."""
    run = ctx.run
    if artifact.run_id in (None, run.id, run.parent_run_id):
        return True
    maker = await ctx.platform.db.get(Run, run.org_id, artifact.run_id or "", "run")
    earlier = run
    while earlier.id not in (maker.id, maker.parent_run_id):
        if earlier.rerun_of is None:
            return False
        earlier = await ctx.platform.db.get(Run, run.org_id, earlier.rerun_of, "run")
    return True


async def _fetch(ctx: Context, url: str) -> Artifact:
    what = f"Fetching a file from {origin(url)}"  # the rest of the address may hold a token
    with TemporaryFile() as file:
        try:
            async with guarded_client(ctx.platform, what) as client, asyncio.timeout(FETCH_S):
                response = await receiving.follow(client, client.build_request("GET", url))
                if not response.is_success:
                    raise UnreachableError(f"{what} was answered with {response.status_code}.")
                async for chunk in chunks(response, MAX_FETCHED_BYTES):
                    file.write(chunk)
        except TimeoutError:
            raise UnreachableError(f"{what} took more than {FETCH_S} s.") from None
        name = safe_name(receiving.filename(response))
        artifact = await ctx.platform.store.put(ctx.run.org_id, ctx.run.id, "upload", name, file)
    await ctx.platform.db.add(artifact)
    return artifact


async def save(ctx: Context, filename: str, content: bytes | IO[bytes]) -> Artifact:
    """Adds a download to the run, under another name if this one is taken."""
    return await save_download(
        ctx.platform, ctx.run.org_id, ctx.run.id, filename, content, ctx.row.id
    )
