"""The files of an uploaded script, and the agent that runs them: one Code block."""

import base64
import hashlib
import posixpath
import re
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from gofer_api.wire import Body
from gofer_common.agent_files import MAX_FILE_BYTES
from gofer_common.errors import InvalidError

TAG = "script"
MAIN = "main.py"
_SKYVERNS_OWN = re.compile(r"^[ \t]*(import|from)[ \t]+skyvern\b", re.M)


class NewFile(Body):
    path: str = Field(min_length=1, max_length=500)
    content: str = Field(max_length=2 * MAX_FILE_BYTES, repr=False)
    encoding: Literal["base64", "utf-8"] = "base64"
    mime_type: str | None = Field(None, max_length=200, description="Only echoed.")

    @property
    def text(self) -> str:
        if self.encoding == "utf-8":
            return self.content.removeprefix("\ufeff")
        try:
            content = base64.b64decode("".join(self.content.split()), validate=True)
            return content.decode("utf-8-sig")
        except ValueError:
            raise InvalidError(
                f"{self.path} is not UTF-8 text in base64. For plain text, set encoding to utf-8."
            ) from None


class FileNode(BaseModel):
    type: Literal["file", "directory"]
    size: int | None = None
    mime_type: str | None = None
    content_hash: str | None = None
    created_at: datetime
    children: dict[str, "FileNode"] | None = None


def as_agent(files: list[NewFile]) -> dict[str, Any]:
    block = {"block_type": "code", "label": TAG, **_as_fields(files)}
    return {"title": "Script", "tags": [TAG], "workflow_definition": {"blocks": [block]}}


def redeployed(body: dict[str, Any], files: list[NewFile]) -> dict[str, Any]:
    blocks = [_block_of(body) | _as_fields(files)]
    return body | {"workflow_definition": body["workflow_definition"] | {"blocks": blocks}}


def of_agent(body: dict[str, Any]) -> dict[str, str]:
    block = _block_of(body)
    return {MAIN: block["code"], **block.get("files", {})}


def tree(files: list[NewFile], created_at: datetime) -> dict[str, FileNode]:
    top: dict[str, FileNode] = {}
    for file in files:
        *folders, name = file.path.split("/")
        level = top
        for folder in folders:
            node = level.setdefault(folder, FileNode(type="directory", created_at=created_at))
            level = node.children = node.children or {}
        content = file.text.encode()
        level[name] = FileNode(
            type="file",
            size=len(content),
            mime_type=file.mime_type,
            content_hash=hashlib.sha256(content).hexdigest(),
            created_at=created_at,
        )
    return top


def _block_of(body: dict[str, Any]) -> dict[str, Any]:
    blocks: list[dict[str, Any]] = body["workflow_definition"]["blocks"]
    if [block["block_type"] for block in blocks] != ["code"]:
        raise InvalidError("The script's agent is no longer one Code block. Edit it as an agent.")
    return blocks[0]


def _as_fields(files: list[NewFile]) -> dict[str, Any]:
    """A folder that holds all of the files is left out of their paths."""
    folder = posixpath.commonprefix([file.path for file in files]).rpartition("/")[0]
    texts = {file.path.removeprefix(f"{folder}/"): file.text for file in files}
    if len(texts) < len(files):
        raise InvalidError("Two of the files have the same path.")
    for path, text in texts.items():
        if path.endswith(".py") and _SKYVERNS_OWN.search(text):
            raise InvalidError(
                f"{path} imports skyvern, which Gofer's sandbox doesn't hold. Use its `page`, or "
                "run the script on your machine with page actions."
            )
    if MAIN not in texts:
        raise InvalidError(f"A script needs a {MAIN} at its top, which is what runs.")
    return {"code": texts.pop(MAIN), "files": texts}
