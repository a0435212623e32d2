"""Traces. They are exported only when `OTEL_EXPORTER_OTLP_ENDPOINT` is set."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_propagator = TraceContextTextMapPropagator()


def traceparent() -> str:
    """The current span as a W3C header, to carry it to another service."""
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier.get("traceparent", "")


class Telemetry:
    """One for each service, so that services sharing a process keep their own names."""

    def __init__(self, service: str) -> None:
        resource = Resource.create({"service.name": f"gofer-{service}"})
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT"):
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

            self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=2)))
        self._tracer = self._provider.get_tracer("gofer")

    @contextmanager
    def span(self, name: str, parent: str = "", **attributes: str | float) -> Iterator[Span]:
        context = _propagator.extract({"traceparent": parent}) if parent else None
        with self._tracer.start_as_current_span(
            name,
            context,
            attributes={f"gofer.{key}": value for key, value in attributes.items()},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except Exception as error:
                # Only the type: a library's message may quote a secret.
                span.set_status(StatusCode.ERROR, type(error).__name__)
                raise

    def close(self) -> None:
        self._provider.shutdown()
