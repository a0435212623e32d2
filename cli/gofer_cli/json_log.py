"""The log of `gofer serve`: an object on each line."""

import json
import logging
import traceback
from datetime import UTC, datetime

from gofer_common.errors import GoferError
from gofer_common.telemetry import current_ids


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
            **current_ids(),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # A library's own words may quote a secret.
            said = f": {error}" if isinstance(error, GoferError) else ""
            line["error"] = type(error).__name__ + said
            line["stack"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(line)
