"""Does one job on the file `source` in the working folder: arguments in, one JSON reply out."""

import gc
import json
import os
import resource
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits

# Each job's module. A job raises InvalidError with what follows the file's name in the message.
JOBS = {"parse": "parsing", "split": "pdf_editing", "describe": "forms", "fill": "forms"}


def _reply(job: str, arguments: dict[str, Any]) -> dict[str, Any]:
    work = getattr(import_module(f"{__package__}.{JOBS[job]}"), job)
    try:
        return {"result": work(**arguments)}
    except InvalidError as error:
        return {"fault": str(error)}
    except MemoryError:
        raise
    except Exception as error:  # parsers raise whatever a damaged file leads them to
        return {"fault": f"is damaged: {str(error)[:200].rstrip('.') or type(error).__name__}"}


def main() -> None:
    for limit, value in (
        (resource.RLIMIT_AS, limits.MEMORY_BYTES),
        (resource.RLIMIT_CPU, limits.TIME_S + 5),  # in case the orchestrator is gone
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the system's own is lower, or it has no such limit
            resource.setrlimit(limit, (value, value))
    os.nice(5)
    gc.disable()  # a table is millions of objects that all stay
    with os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)  # what a library prints is no part of the reply
        reply = _reply(sys.argv[1], json.load(sys.stdin.buffer))
        out.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
    os._exit(0)


if __name__ == "__main__":
    main()
