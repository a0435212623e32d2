"""The Python client for Gofer."""

from gofer.browsers import BrowserOptions, BrowserProfile, BrowserSession
from gofer.client import Gofer
from gofer.errors import GoferError
from gofer.models import (
    Agent,
    Artifact,
    BlockRun,
    Credential,
    DownloadedFile,
    Event,
    Evidence,
    Fault,
    Folder,
    MappedError,
    Pause,
    Routine,
    Run,
    RunSummary,
    SavedAgent,
    TimelineItem,
    Usage,
    Verdict,
)
from gofer.schedules import Firing, Schedule

__all__ = [
    "Agent",
    "Artifact",
    "BlockRun",
    "BrowserOptions",
    "BrowserProfile",
    "BrowserSession",
    "Credential",
    "DownloadedFile",
    "Event",
    "Evidence",
    "Fault",
    "Firing",
    "Folder",
    "Gofer",
    "GoferError",
    "MappedError",
    "Pause",
    "Routine",
    "Run",
    "RunSummary",
    "SavedAgent",
    "Schedule",
    "TimelineItem",
    "Usage",
    "Verdict",
]
