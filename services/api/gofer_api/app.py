"""The FastAPI application. A new resource is one module and one entry here."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from gofer_api import (
    agents,
    artifacts,
    browsers,
    copilot,
    errors,
    health,
    helpers,
    model_setup,
    operator,
    page_actions,
    schedules,
    studio,
    tags,
    webhooks,
)
from gofer_api.agents import trials
from gofer_api.auditing import Auditing
from gofer_api.browsers import live_page
from gofer_api.context import Context
from gofer_api.credentials import codes, vaults
from gofer_api.credentials import routes as credentials
from gofer_api.limits import Limits
from gofer_api.mcp.http import Endpoint
from gofer_api.people import keys, members, signing_in
from gofer_api.routines import routes as routines
from gofer_api.routines import scripts
from gofer_api.runs import (
    again,
    cancel,
    deleting,
    errands,
    pause_page,
    pauses,
    reading,
    stream,
    tasks,
    timeline,
)
from gofer_api.runs import webhooks as run_webhooks
from gofer_api.tenants import routes as tenants
from gofer_api.timing import Timing

_V1 = (
    *(tasks, errands, trials, page_actions, again, cancel, deleting),
    *(reading, timeline, stream, pauses, artifacts, webhooks, run_webhooks),
    *(tags, schedules, agents, routines, scripts, browsers, copilot, helpers),
    *(codes, credentials, vaults, members, keys, model_setup, tenants),
)


def create_app(context: Context) -> FastAPI:
    app = FastAPIOffline(  # serves Swagger UI's files itself
        title="Gofer",
        summary="Does work in a real browser from a plain-language goal.",
        version=version("gofer"),
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},  # a badge that calls swagger.io
        generate_unique_id_function=lambda route: route.name,
        # Gofer makes its own spans; FastAPI's would record signed links and exception messages.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.context = context
    app.add_middleware(Auditing)
    app.add_middleware(Limits)
    app.add_middleware(Timing)
    errors.add_handlers(app)
    app.include_router(health.router)
    app.include_router(signing_in.router)
    app.include_router(operator.router)
    app.include_router(tenants.operator_router)
    app.include_router(pause_page.router)
    app.include_router(live_page.router)
    for resource in _V1:
        app.include_router(resource.router, prefix="/v1")
    app.router.add_route("/mcp", Endpoint(context), ["POST"], include_in_schema=False)  # type: ignore[arg-type]
    studio.serve_from(app)
    return app
