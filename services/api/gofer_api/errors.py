"""Errors as JSON: `detail` for what the caller can act on, `error` for a fault in Gofer."""

from math import ceil

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from gofer_api.runs import idempotency
from gofer_common import outages
from gofer_common.errors import GoferError, QuotaError

_MAX_FAULTS = 100


def add_handlers(app: FastAPI) -> None:
    app.add_exception_handler(idempotency.RepeatedError, idempotency.answer_again)

    @app.exception_handler(GoferError)
    async def known(_: Request, error: GoferError) -> JSONResponse:
        key = "error" if error.http_status == 500 else "detail"
        wait_s = ceil(error.retry_after_s) if isinstance(error, QuotaError) else None
        headers = {"retry-after": str(wait_s)} if wait_s else None
        return JSONResponse({key: str(error)}, error.http_status, headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # Without pydantic's `input`, which may hold a password.
        first = error.errors()[:_MAX_FAULTS]
        faults = [{key: fault[key] for key in ("loc", "msg", "type")} for fault in first]
        return JSONResponse({"detail": faults}, 422)

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> JSONResponse:
        if outage := outages.explain(error):
            return await known(request, outage)
        return JSONResponse(
            {"error": f"The api failed ({type(error).__name__}); see the log."}, 500
        )
