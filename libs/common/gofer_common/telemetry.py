"""Traces and metrics, and the ids that tie a line of the log to its run.

They are pushed when `OTEL_EXPORTER_OTLP_ENDPOINT` is set. `monitor` serves the metrics too.
"""

import logging
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from opentelemetry.metrics import Meter, NoOpMeter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, StatusCode, format_trace_id
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from gofer_common.metrics import Metrics

if TYPE_CHECKING:
    from opentelemetry.sdk.metrics.export import MetricReader

# A line as each span ends. Outside Gofer's packages, so that only `gofer serve` turns it on.
span_log = logging.getLogger("spans")

_propagator = TraceContextTextMapPropagator()
_ids = ContextVar[Mapping[str, str] | None]("ids", default=None)


def traceparent() -> str:
    """The current span as a W3C header, to carry it to another service."""
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier.get("traceparent", "")


def current_ids() -> Mapping[str, str]:
    """`org_id`, `run_id` and `trace_id` of the work in hand, as far as it has them."""
    return _ids.get() or {}


class Telemetry:
    """One for each service, so that services sharing a process keep their own names."""

    def __init__(self, service: str, readers: Sequence["MetricReader"] = ()) -> None:
        identity = {"service.name": f"gofer-{service}", "service.instance.id": str(uuid.uuid4())}
        resource = Resource.create(identity)
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._shutdowns = [self._provider.shutdown]
        if _is_pushed("TRACES"):
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

            self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=2)))
        self._tracer = self._provider.get_tracer("gofer")
        readers = [*readers, *([_pushing_reader()] if _is_pushed("METRICS") else [])]
        self.has_metrics = bool(readers)
        self.metrics = Metrics(self._meter(resource, readers) if readers else NoOpMeter("gofer"))

    def _meter(self, resource: Resource, readers: Sequence["MetricReader"]) -> Meter:
        from opentelemetry.sdk.metrics import MeterProvider

        provider = MeterProvider(readers, resource, shutdown_on_exit=False)
        self._shutdowns.append(provider.shutdown)
        return provider.get_meter("gofer")

    @contextmanager
    def span(
        self, name: str, parent: str = "", level: int = logging.INFO, **attributes: str | float
    ) -> Iterator[Span]:
        """`org_id` and `run_id` among the attributes pass to the log, and to inner spans."""
        context = _propagator.extract({"traceparent": parent}) if parent else None
        own = {key: str(attributes[key]) for key in ("org_id", "run_id") if attributes.get(key)}
        ids = own or dict(current_ids())
        started, ending = time.monotonic(), "ended"
        with self._tracer.start_as_current_span(
            name,
            context,
            attributes={f"gofer.{k}": v for k, v in (ids | attributes).items() if k != "trace_id"},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            ids["trace_id"] = format_trace_id(span.get_span_context().trace_id)
            token = _ids.set(ids)
            try:
                yield span
            except Exception as error:
                # Only the type: a library's message may quote a secret.
                span.set_status(StatusCode.ERROR, type(error).__name__)
                ending, level = f"raised {type(error).__name__}", logging.INFO
                raise
            finally:
                span_log.log(level, "%s %s after %.3f s.", name, ending, time.monotonic() - started)
                ids.clear()  # a task that was started here may go on to serve other runs
                _ids.reset(token)

    def close(self) -> None:
        for shut_down in self._shutdowns:
            shut_down()


def _is_pushed(signal: str) -> bool:
    endpoints = ("OTEL_EXPORTER_OTLP_ENDPOINT", f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")
    is_off = os.environ.get(f"OTEL_{signal}_EXPORTER") == "none"
    return any(map(os.environ.get, endpoints)) and not is_off


def _pushing_reader() -> "MetricReader":
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    return PeriodicExportingMetricReader(OTLPMetricExporter(timeout=2))
