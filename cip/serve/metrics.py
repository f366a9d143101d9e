"""The server's counters, in Prometheus' format."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)


class Metrics:
    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("cip_requests", "Requests.", ["route", "status"], registry=own)
        self.under_way = Gauge("cip_requests_under_way", "Requests under way.", registry=own)
        self.seconds = Histogram(
            "cip_request_seconds",
            "From a request's start to its reply's end.",
            ["route"],
            buckets=(0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 180),
            registry=own,
        )
        self.batches = Histogram(
            "cip_batch_size", "Records in a batch.", ["stage"], buckets=(1, 2, 4, 8), registry=own
        )
        self.chars_saved = Counter("cip_chars_saved", "Characters not sent on.", registry=own)

    def text(self) -> bytes:
        return generate_latest(self._registry)
