"""The Prometheus metrics. Every series exists from the start, so an absent one always means a broken exporter."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from starlette.requests import Request
from starlette.responses import Response

from meshhub.common.version import VERSION
from meshhub.signals.cards import PROTOCOL_VERSION
from meshhub.signals.store.log import Log
from meshhub.signals.tasks import Tasks

PATH = "/metrics"
_PREFIX = "signal_mesh_"
_STORES = ("memory", "ehdb")
_Counts = dict[Any, int]  # Maps the values of a series' labels to its count.


@dataclass
class Metrics:
    """Collects the metrics. `tally` counts what only the server sees; the log and the tasks keep their own counts."""

    log: Log
    tasks: Tasks
    a2a_mode: str
    tally: Counter[str] = field(default_factory=Counter)

    async def page(self, request: Request) -> Response:
        return Response(generate_latest(self), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def collect(self) -> Iterator[Metric]:
        build = GaugeMetricFamily(f"{_PREFIX}build_info", "Always 1.", labels=("version", "protocol", "a2a_mode"))
        build.add_metric((VERSION, PROTOCOL_VERSION, self.a2a_mode), 1)
        yield build
        yield _counter("a2a_card_served", "Agent cards served.", (), {(): self.tally["card-served"]})
        refused = {("unauthenticated",): self.tally["card-refused"]}
        yield _counter("a2a_card_refused", "Requests for the card that were refused.", ("reason",), refused)
        yield _counter("a2a_version_refused", "Requests in another major version.", (), {(): self.tally["version"]})
        outcomes = ("submitted", "completed", "interrupted", "refused-terminal")
        by_outcome = {(outcome,): self.tasks.tally[outcome] for outcome in outcomes}
        yield _counter("a2a_task", "Tasks, by what happened to them.", ("outcome",), by_outcome)
        appends = {(outcome,): self.log.tally[outcome] for outcome in ("appended", "deduped")}
        yield self._by_store("store_append", "Records offered to the log.", ("outcome",), appends)
        refusals = {(reason,): self.tally[reason] for reason in ("payload-too-large", "engine", "codec")}
        yield self._by_store("store_refused", "Appends that were refused.", ("reason",), refusals)
        yield self._by_store("store_read", "Passes over the log.", (), {(): self.log.tally["read"]})
        yield self._by_store("store_records_read", "Records in those passes.", (), {(): self.log.tally["records_read"]})
        yield self._by_store("store_checkpoint", "Checkpoints taken.", (), {(): self.log.tally["checkpoint"]})

    def _by_store(self, name: str, about: str, labels: tuple[str, ...], counts: _Counts) -> Metric:
        both = {
            (store, *values): count if store == self.log.store else 0
            for store in _STORES
            for values, count in counts.items()
        }
        return _counter(name, about, ("store", *labels), both)


def _counter(name: str, about: str, labels: tuple[str, ...], counts: _Counts) -> Metric:
    family = CounterMetricFamily(_PREFIX + name, about, labels=labels)
    for values, count in counts.items():
        family.add_metric(values, count)
    return family
