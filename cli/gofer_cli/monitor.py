"""`/livez`, `/readyz` and `/metrics` of one service, on a port that tenants never see."""

from opentelemetry.exporter.prometheus import PrometheusMetricReader
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from gofer_common.errors import UnavailableError
from gofer_common.platform import Platform


class Monitor:
    def __init__(self) -> None:
        self.serving: Platform | None = None  # from the service's start until it begins to drain
        self._registry = CollectorRegistry()
        self.reader = PrometheusMetricReader(scope_info_enabled=False, registry=self._registry)
        answers = {"/livez": self._live, "/readyz": self._ready, "/metrics": self._metrics}
        self.app = Starlette(routes=[Route(path, answer) for path, answer in answers.items()])

    async def _live(self, _: Request) -> Response:
        """It shows that the event loop turns. A restart wouldn't cure a server that is away."""
        if self.serving and self.serving.bus.connection.is_closed:
            return PlainTextResponse("NATS closed the connection for good.", 503)
        return PlainTextResponse("ok")

    async def _ready(self, _: Request) -> Response:
        if self.serving is None:
            return PlainTextResponse("It is starting or stopping.", 503)
        try:
            await self.serving.check()
        except UnavailableError as error:
            return PlainTextResponse(str(error), 503)
        return PlainTextResponse("ok")

    async def _metrics(self, _: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
