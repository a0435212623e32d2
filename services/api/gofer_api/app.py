"""The FastAPI application. A new resource is one module and one line here."""

from importlib.metadata import version

from fastapi import FastAPI

from gofer_api import errors, health, operator
from gofer_api.context import Context
from gofer_api.limits import Limits

_V1 = ()


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="Gofer",
        summary="Does work in a real browser from a plain-language goal.",
        version=version("gofer"),
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # Gofer makes its own spans; FastAPI's would record signed links and exception messages.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.context = context
    app.add_middleware(Limits)
    errors.add_handlers(app)
    app.include_router(health.router)
    app.include_router(operator.router)
    for router in _V1:
        app.include_router(router, prefix="/v1")
    return app
