"""What Prometheus reads at /metrics. No label holds anything that a user wrote."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.request_seconds = Histogram(
            "panelwright_request_seconds", "Time to the start of an answer", ["operation", "status"], registry=registry
        )
        self.tool_seconds = Histogram(
            "panelwright_tool_seconds",
            "Time in a tool, without the wait for a worker",
            ["tool"],
            buckets=(0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 300),
            registry=registry,
        )
        self.stories = Gauge("panelwright_stories", "Stories in the queue", ["state"], registry=registry)
        self.workers = Gauge("panelwright_workers", "Workers", registry=registry)
        self.workers_busy = Gauge("panelwright_workers_busy", "Workers that a story holds", registry=registry)
        self.streams = Gauge("panelwright_streams", "Open event streams", registry=registry)
        self.workers_lost = Counter("panelwright_workers_lost", "Calls that lost their worker", registry=registry)
        self.runs_failed = Counter("panelwright_runs_failed", "Runs that ended in a failure", registry=registry)


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._seconds = app, metrics.request_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                operation = getattr(scope.get("route"), "name", None) or "other"
                self._seconds.labels(operation, message["status"]).observe(time.monotonic() - began)
            await send(message)

        await self._app(scope, receive, timed)
