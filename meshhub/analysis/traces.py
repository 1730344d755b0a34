"""What the SQL of spans needs from Python, and what there is to warn of once the spans of all files are together."""

from collections.abc import Collection
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from meshhub.analysis.prices import LISTED_PRICES, listed_prices
from meshhub.common.errors import UsageError
from meshhub.common.nearest import did_you_mean
from meshhub.common.text import counted
from meshhub.engine.engine import Engine
from meshhub.engine.parts import holds_spans
from meshhub.ingest.reading import Reading

_NAMES_LISTED = 10


def provide_for_spans(engine: Engine) -> None:
    engine.provide_rows("listed_prices", LISTED_PRICES, partial(listed_prices, engine))


def span_warnings(engine: Engine, reading: Reading, environment: str | None) -> list[str]:
    """Raises a `UsageError` if no span is of the `environment`."""
    if environment is None and not holds_spans(reading):
        return []
    environments = [name for (name,) in engine.tuples("sources/otlp/environments")]
    listed = ", ".join(environments[:_NAMES_LISTED]) + (" and more" if environments[_NAMES_LISTED:] else "")
    if environment is not None and environment not in environments:
        known = f"they name {listed}" if listed else "none has a deployment.environment.name"
        problem = f"--environment {environment!r} matches no span{did_you_mean(environment, environments)}: {known}"
        raise UsageError("usage.option-value", problem)
    warnings = []
    if environment is None and len(environments) > 1:
        warnings.append(f"spans of {len(environments)} environments count together ({listed}): --environment picks one")
    [(orphans, adopted, cycles)] = engine.tuples("sources/otlp/loose_ends_in_all")
    if orphans:
        warnings.append(
            f"{counted(orphans, 'span')} with a missing parent, which is not in the inputs: {adopted:,} joined the"
            f" enclosing execution, and {orphans - adopted:,} started one with no caller"
        )
    if cycles:
        warnings.append(f"{counted(cycles, 'cycle')} among the parents of spans, cut at the earliest span")
    return warnings


class Traced(NamedTuple):
    """What stands in for a snapshot: the version of the latest execution, and the workflows that ran."""

    version: str | None
    workflows: set[str]


def traced_applications(engine: Engine, described: Collection[str]) -> dict[str, Traced]:
    """Those that have no snapshot and need none."""
    traced: dict[str, Traced] = {}
    for ran in sorted(engine.dicts("drift/versions_run"), key=itemgetter("last_seen_at", "workflow")):
        if ran["needs_no_snapshot"] and (name := ran["application"]) not in described:
            traced[name] = Traced(ran["application_version"], traced[name].workflows if name in traced else set())
            traced[name].workflows.add(ran["workflow"])
    return traced
