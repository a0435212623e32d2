"""Adding a file to a run's downloads, from the browser or from a block."""

import re
from typing import IO

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common.db import lock, owned
from gofer_common.filenames import safe_name, unused_name
from gofer_common.platform import Platform
from gofer_common.tables import Artifact

DOWNLOADS = "SKYVERN_DOWNLOAD_DIRECTORY/"  # how a definition names its run's downloads


def downloads_of(org_id: str, run_id: str) -> SelectOfScalar[Artifact]:
    """Oldest first."""
    query = owned(Artifact, org_id).where(Artifact.run_id == run_id, Artifact.kind == "download")
    return query.order_by(col(Artifact.created_at))


async def save_download(
    platform: Platform,
    org_id: str,
    run_id: str,
    filename: str,
    content: bytes | IO[bytes],
    action_id: str | None = None,
    document: str | None = None,
) -> Artifact:
    """Never overwrites. The same bytes under the same name, as a retry fetches, are kept once."""
    name = safe_name(filename)
    artifact = await platform.store.put(org_id, run_id, "download", name, content)
    artifact.action_id, artifact.document = action_id, document
    files = Artifact.run_id == run_id, Artifact.kind == "download"
    async with platform.db.transaction() as session:
        # The items of a parallel loop may be saving the same name.
        await lock(session, run_id)
        same = owned(Artifact, org_id).where(*files, Artifact.sha256 == artifact.sha256)
        for earlier in await session.exec(same):
            if name in (earlier.filename, re.sub(r" \(\d+\)(?=(\.\w+)?$)", "", earlier.filename)):
                return earlier
        taken = await session.exec(
            select(Artifact.filename).where(Artifact.org_id == org_id, *files)
        )
        artifact.filename = unused_name(name, set(taken))
        session.add(artifact)
    return artifact
