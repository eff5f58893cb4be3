"""Sends AutoGen's OpenTelemetry spans to a collector, if the operator has named one."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace


@contextmanager
def tracing(collector: str | None) -> Iterator[None]:
    if collector is None:
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    exporter = OTLPSpanExporter(collector.rstrip("/").removesuffix("/v1/traces") + "/v1/traces")
    provider = TracerProvider(resource=Resource.create({"service.name": "panelwright"}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()
