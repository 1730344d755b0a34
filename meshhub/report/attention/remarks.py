"""What needs attention although no request has failed for it."""

from collections.abc import Iterator, Sized

from meshhub.analysis.bill import is_worth_telling
from meshhub.common.text import counted, format_percent, format_usd
from meshhub.dataset import Dataset
from meshhub.report.attention.item import Item
from meshhub.report.links import anchor
from meshhub.report.text.wording import listed


def failing_suites(dataset: Dataset) -> Iterator[Item]:
    """One item for all the suites that did not always pass. It names the one with the fewest steady cases."""
    reached = {each.application: each.consumers for each in dataset.federation.unstable_reach}
    failing = [(each.application, suite) for each in dataset.health for suite in each.suites if not suite.always_passes]
    if failing:
        (name, suite), *rest = sorted(failing, key=lambda each: each[1].pass_hat_k / max(each[1].cases, 1))
        consumers = sorted({consumer.application for consumer in reached.get(name, ())} - {name})
        detail = f"{suite.pass_hat_k} of {counted(suite.cases, 'case')} passed every time"
        detail += f"; reaches {listed(consumers)}" if consumers else ""
        notes = [f"also {listed([f'{other} › {each.suite}' for other, each in rest], 2)}"] if rest else []
        evidence = anchor("unstable", name)
        yield Item("warn", "Failing suite", f"{name} › {suite.suite}", detail, evidence, [name], notes)


def remarks(dataset: Dataset) -> list[Item]:
    return [*_drift(dataset), *_unchecked(dataset), *_candidates(dataset)]


def _drift(dataset: Dataset) -> Iterator[Item]:
    drift = dataset.drift
    kinds: dict[str, Sized] = {
        "undeclared call": drift.undeclared_calls,
        "undescribed version": drift.undescribed_versions,
        "undescribed configuration": drift.undescribed_configs,
        "unused contract": drift.unused_contracts,
        "unused export": drift.unused_exports,
        "unlisted tool": drift.unlisted_tools or [],
    }
    if drift.count and (dataset.whole.snapshots or dataset.whole.interfaces):
        detail = ", ".join(counted(len(found), noun) for noun, found in kinds.items() if found)
        unlisted = [f"{each.application} › {each.tool}" for each in drift.unlisted_tools or ()]
        notes = [f"called, and not in the tool list: {listed(unlisted)}"] if unlisted else []
        yield Item("info", "Drift", counted(drift.count, "finding"), detail, "drift", notes=notes)


def _unchecked(dataset: Dataset) -> Iterator[Item]:
    if dataset.edges and not (dataset.whole.snapshots or dataset.whole.interfaces or dataset.has_only_traces()):
        yield Item("info", "Not checked", "contracts and drift", "no snapshot was read", "inputs")
    if missing := sorted({edge.to for edge in dataset.declared_edges if edge.is_dangling}):
        yield Item("info", "Not checked", listed(missing), "producer not among the inputs", "contracts")
    if undeclared := dataset.federation.undeclared:
        yield Item("info", "Not checked", listed(undeclared), "no declared contracts read", "undeclared")
    if unproved := sorted({each.consumer for each in dataset.federation.unchecked}):
        yield Item("info", "Not checked", listed(unproved), "a schema could not be compared in full", "contracts")


def _candidates(dataset: Dataset) -> Iterator[Item]:
    """One item for all the steps that could become plain code. It names the best one that has no caution."""
    bill = dataset.whole.spend.total_usd
    if candidates := [row for row in dataset.radar if row.is_candidate and is_worth_telling(row.saved_usd, bill)]:
        row, *rest = sorted(candidates, key=lambda row: bool(row.cautions))
        names = row.application, row.workflow, row.component
        detail = (
            f"{format_percent(row.stability or 0)} stable over {counted(row.repeated_inputs, 'repeated input')}"
            f"; its {counted(row.calls, 'call')} cost {format_usd(row.spend_usd)}"
            f", of which reuse would have saved {format_usd(row.saved_usd)}"
        )
        notes = [f"caution: {words}" for words in row.caution_words] + [f"the radar has {len(rest)} more"] * bool(rest)
        yield Item("info", "Radar candidate", " › ".join(names), detail, anchor("step", *names), notes=notes)
