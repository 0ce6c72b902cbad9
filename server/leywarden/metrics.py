"""What `/metrics` reports. The counts are plain numbers, so that counting costs a ruling nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Counts:
    rulings: int = 0
    errors: Counter[str] = field(default_factory=Counter)


def exposition(counts: Counts, *, commits: int, connections: int, tables: int) -> tuple[bytes, str]:
    """The body and its content type."""
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
    from prometheus_client.registry import Collector

    class Current(Collector):
        def collect(self) -> Iterator[Any]:
            yield CounterMetricFamily("leywarden_rulings", "Rulings committed.", counts.rulings)
            yield CounterMetricFamily("leywarden_commits", "Ledger transactions.", commits)
            errors = CounterMetricFamily("leywarden_errors", "Requests answered with an error.", labels=["code"])
            for code, count in counts.errors.items():
                errors.add_metric([code], count)
            yield errors
            yield GaugeMetricFamily("leywarden_connections", "Open websockets.", connections)
            yield GaugeMetricFamily("leywarden_tables_loaded", "Tables in memory.", tables)

    registry = CollectorRegistry()
    registry.register(Current())
    ProcessCollector(registry=registry)
    return generate_latest(registry), CONTENT_TYPE_LATEST
