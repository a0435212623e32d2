"""The Python client for Gofer."""

from gofer.client import Gofer
from gofer.errors import GoferError
from gofer.models import (
    Artifact,
    Credential,
    DownloadedFile,
    Event,
    Evidence,
    MappedError,
    Routine,
    Run,
    Usage,
)

__all__ = [
    "Artifact",
    "Credential",
    "DownloadedFile",
    "Event",
    "Evidence",
    "Gofer",
    "GoferError",
    "MappedError",
    "Routine",
    "Run",
    "Usage",
]
