"""What needs attention, worst first. The terminal and the page show this one list."""

from collections.abc import Iterator, Sequence, Sized
from typing import Literal, NamedTuple

from meshhub.analysis.usage import usage_counts
from meshhub.common.text import counted, format_percent, format_usd
from meshhub.dataset import Dataset
from meshhub.model.causes import Example
from meshhub.model.federation import DeclaredEdge, Problem
from meshhub.model.observed import Usage
from meshhub.report.links import anchor

FAILING_SHARE = 0.05  # of an application's executions, or of an edge's calls

Level = Literal["bad", "warn", "info"]


class Item(NamedTuple):
    """`evidence` is the id of the place on the page that shows why. `effects` follow from this one."""

    level: Level
    label: str
    subject: str
    detail: str
    evidence: str
    kind: str = ""
    application: str | None = None
    examples: Sequence[Example] = ()
    effects: Sequence["Item"] = ()


def needs_attention(dataset: Dataset) -> list[Item]:
    kinds = (_broken_contracts, _failing_suites, _failures, _drift, _unchecked, _candidates)
    return [item for kind in kinds for item in kind(dataset)]


def contracts_of(dataset: Dataset) -> list[tuple[str, DeclaredEdge, list[Problem]]]:
    """Each declared contract's anchor, edge and problems: the broken ones first, and of those the most used."""
    pairs = zip(dataset.declared_edges, dataset.contracts.pairings, strict=True)
    ordered = sorted(pairs, key=lambda pair: _worst_first(pair[0]))
    taken: dict[str, int] = {}
    contracts = []
    for edge, pairing in ordered:
        name = anchor("contract", edge.from_, edge.contract)
        taken[name] = taken.get(name, 0) + 1  # a snapshot may give two imports one name
        contracts.append((name if taken[name] == 1 else f"{name}.{taken[name]}", edge, pairing.problems))
    return contracts


def _worst_first(edge: DeclaredEdge) -> tuple[bool, int, bool, int, str, str]:
    usage = edge.usage if edge.usage and edge.problems else Usage(is_known=True)
    # Unknown usage is not safe, so it goes before that which is known to be none.
    is_idle = usage.is_known and not usage.calls
    return not edge.problems, -(usage.failed_calls or 0), is_idle, -(usage.calls or 0), edge.from_, edge.contract


def _broken_contracts(dataset: Dataset) -> Iterator[Item]:
    for evidence, edge, problems in contracts_of(dataset):
        for problem in problems:
            subject = f"{problem.consumer} → {edge.to}"
            yield Item("bad", "Broken contract", subject, f"{problem.message} ({usage_counts(edge.usage)})", evidence)


def _failing_suites(dataset: Dataset) -> Iterator[Item]:
    reached = {each.application: each.consumers for each in dataset.federation.unstable_reach}
    failing = [(each.application, suite) for each in dataset.health for suite in each.suites if not suite.always_passes]
    for name, suite in sorted(failing, key=lambda each: each[1].pass_hat_k / max(each[1].cases, 1)):
        consumers = sorted({consumer.application for consumer in reached.get(name, ())} - {name})
        detail = f"{suite.pass_hat_k} of {counted(suite.cases, 'case')} passed every time"
        detail += f"; reaches {_some(consumers)}" if consumers else ""
        yield Item("warn", "Failing suite", f"{name} › {suite.suite}", detail, anchor("unstable", name))


def _failures(dataset: Dataset) -> Iterator[Item]:
    """The most failures first, whether of calls or of executions."""
    found = []
    for edge in dataset.edges:
        if (share := edge.failed_calls / edge.calls) >= FAILING_SHARE:
            detail = f"{edge.failed_calls} of {counted(edge.calls, 'call')} failed ({format_percent(share)})"
            evidence = anchor("edge", edge.from_, edge.to)
            found.append(
                (edge.failed_calls, Item("warn", "Failing calls", f"{edge.from_} → {edge.to}", detail, evidence))
            )
    for health in dataset.health:
        if (records := health.records) and records.failure_rate >= FAILING_SHARE:
            detail = f"{counted(records.failed, 'execution')} failed ({format_percent(records.failure_rate)})"
            codes = sorted(records.error_codes, key=records.error_codes.__getitem__, reverse=True)
            detail += f"; {_some(codes)}" if codes else ""
            name = health.application
            found.append((records.failed, Item("warn", "Failing executions", name, detail, anchor("app", name))))
    return (item for _, item in sorted(found, key=lambda each: -each[0]))


def _drift(dataset: Dataset) -> Iterator[Item]:
    drift = dataset.drift
    kinds: dict[str, Sized] = {
        "undeclared call": drift.undeclared_calls,
        "undescribed version": drift.undescribed_versions,
        "undescribed configuration": drift.undescribed_configs,
        "unused contract": drift.unused_contracts,
        "unused export": drift.unused_exports,
    }
    if drift.count:
        detail = ", ".join(counted(len(found), noun) for noun, found in kinds.items() if found)
        yield Item("info", "Drift", counted(drift.count, "finding"), detail, "drift")


def _unchecked(dataset: Dataset) -> Iterator[Item]:
    if missing := sorted({edge.to for edge in dataset.declared_edges if edge.is_dangling}):
        yield Item("info", "Not checked", _some(missing), "producer not among the inputs", "contracts")
    if undeclared := dataset.federation.undeclared:
        yield Item("info", "Not checked", _some(undeclared), "no declared contracts read", "undeclared")


def _candidates(dataset: Dataset) -> Iterator[Item]:
    for row in dataset.radar:
        if row.is_candidate:
            names = row.application, row.workflow, row.component
            detail = (
                f"{format_percent(row.stability or 0)} stable over {counted(row.repeated_inputs, 'repeated input')}"
                f"; its {counted(row.calls, 'call')} cost {format_usd(row.spend_usd)}"
            )
            yield Item("info", "Radar candidate", " › ".join(names), detail, anchor("step", *names))


def _some(names: list[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
