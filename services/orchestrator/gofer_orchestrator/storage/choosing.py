"""Which of a run's files a block uploads."""

import json
from fnmatch import fnmatchcase
from typing import Any

from gofer_common.downloads import DOWNLOADS, downloads_of
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.tables import Artifact
from gofer_orchestrator import files, questions
from gofer_orchestrator.context import Context

ALL = DOWNLOADS.rstrip("/")


async def named(ctx: Context, wanted: Any) -> list[Artifact]:
    """`wanted` is a name, a pattern, a reference or a block's output, or a list of those."""
    downloads = await ctx.platform.db.all(downloads_of(ctx.run.org_id, ctx.run.id))
    by_name = {file.filename: file for file in downloads}
    chosen = []
    for reference in _references(wanted):
        name = "*" if reference.rstrip("/") == ALL else reference.removeprefix(DOWNLOADS)
        if "://" in reference:
            chosen.append(await files.resolve(ctx, reference))
        elif name in by_name:
            chosen.append(by_name[name])
        elif "*" in name or "?" in name:
            pattern = name.replace("[", "[[]").lower()
            matching = [file for file in downloads if fnmatchcase(file.filename.lower(), pattern)]
            if not matching and reference.rstrip("/") != ALL:
                await ctx.tell(f"No file of this run matches {name[:200]!r}.")
            chosen += matching
        else:
            raise NotFoundError(f"This run has downloaded no file named {name[:200]!r}.")
    return list({file.id: file for file in chosen}.values())


def _references(wanted: Any) -> list[str]:
    match wanted:
        case str():
            return [wanted.strip()]
        case list():
            return [reference for each in wanted for reference in _references(each)]
        case {"downloaded_files": inner} | {"file_path": inner}:
            return _references(inner)
    raise InvalidError("files must be names, paths, or the output of a block that saved files.")


async def described(ctx: Context, among: list[Artifact], prompt: str) -> list[Artifact]:
    """Those that the model picks by their names."""
    names: list[Any] = [file.filename for file in among]
    question = (
        f"Which of these files are to be uploaded? {prompt}\n"
        f"Files: {json.dumps(names, ensure_ascii=False)}"
    )
    picked: Any = await questions.answer(ctx, question, {"type": "array", "items": {"enum": names}})
    return [file for file in among if file.filename in picked]
