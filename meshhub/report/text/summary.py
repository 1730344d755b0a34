"""The hub as lines of text. They may hold control characters, which the caller must escape."""

from collections.abc import Mapping

from meshhub.common.text import counted, format_duration, format_percent, table_lines
from meshhub.contracts.versions import interfaces_by_kind
from meshhub.dataset import Dataset
from meshhub.model.observed import Health
from meshhub.report.attention import needs_attention
from meshhub.report.text.headlines import headlines
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import amount, inputs_words, left_out_notes

_HEADER = ("application", "version", "executions", "failed", "p95", "own spend", "pass^k", "last seen")
_MOST_EDGES = 10


def workflow_count(dataset: Dataset) -> int:
    return sum(len(each.workflows) for known in (dataset.newest, dataset.traced) for each in known.values())


def summary_lines(dataset: Dataset) -> list[str]:
    """The size of the mesh. It names only what the inputs have."""
    return [*filter(None, _size_lines(dataset)), *left_out_notes(dataset.inputs)]


def _size_lines(dataset: Dataset) -> list[str]:
    """The headline. Unless there are only traces, a line on trees and one on what was read follow, and may be empty."""
    return _size_of_traces(dataset) if dataset.has_only_traces() else _size_in_agboss_words(dataset)


def _size_of_traces(dataset: Dataset) -> list[str]:
    inputs, candidates = dataset.inputs, sum(row.is_candidate for row in dataset.radar)
    requests = dataset.request_count
    counts = {
        counted(len(dataset.applications), "application"): True,
        counted(requests, "request", grouped=True): requests,
        f"{counted(inputs.records, 'execution', grouped=True)} (an application's part of a request)": True,
        f"{counted(candidates, 'model step')} could be replaced by plain code": candidates,
        counted(inputs.interfaces or 0, "interface"): inputs.interfaces,
    }
    return [f"hub: {_those_present(counts)}"]


def _size_in_agboss_words(dataset: Dataset) -> list[str]:
    """These are the lines of `agboss hub show`, which its users know."""
    inputs, trees, workflows = dataset.inputs, dataset.forest.count(), workflow_count(dataset)
    candidates = sum(row.is_candidate for row in dataset.radar)
    size = {
        counted(len(dataset.applications), "application"): True,
        counted(workflows, "workflow"): workflows,
        counted(len(dataset.edges), "observed cross-service edge"): len(dataset.edges),
    }
    found = {
        f"{counted(trees, 'execution tree')} across applications": trees,
        counted(candidates, "crystallization candidate"): candidates,
    }
    read = {
        f"snapshots {inputs.describe}": inputs.describe,
        f"eval runs {inputs.eval_runs}": inputs.eval_runs,
        f"kept executions {inputs.records}": inputs.records,
        f"interfaces {inputs.interfaces}": inputs.interfaces,
    }
    return [f"hub: {_those_present(size)}", _those_present(found), _those_present(read)]


def _those_present(counts: Mapping[str, int | None]) -> str:
    return " · ".join(words for words, count in counts.items() if count)


def _call_lines(dataset: Dataset) -> list[str]:
    """Who calls whom, as a table after an empty line. There are no lines if no application calls another."""
    table = _call_table(dataset)
    return ["", *table_lines(table.header, table.rows, table.right)] if table.rows else []


def _call_table(dataset: Dataset) -> Table:
    """A large mesh has hundreds of edges, so this lists those with the most failed calls, and then the busiest."""
    edges = sorted(dataset.edges, key=lambda edge: (-edge.failed_calls, -edge.calls))
    rows = [
        (
            f"{edge.from_} → {edge.to}",
            f"{edge.calls:,}",
            f"{edge.failed_calls:,}",
            "-" if edge.p95_duration_ms is None else format_duration(edge.p95_duration_ms),
        )
        for edge in edges[:_MOST_EDGES]
    ]
    if rest := len(edges) - len(rows):
        rows.append((f"({rest:,} more on the page)", "", "", ""))
    return Table("Calls", ("who calls whom", "calls", "failed", "caller's p95"), rows, (1, 2, 3))


def application_lines(dataset: Dataset) -> list[str]:
    """The table of applications and, under it, that of their calls."""
    table = _application_table(dataset)
    return [*table_lines(table.header, table.rows, table.right), *_call_lines(dataset)]


def _application_table(dataset: Dataset) -> Table:
    """Without eval runs it has no column for them."""
    rows = [_HEADER, *(_row(dataset, health) for health in dataset.health)]
    if not dataset.eval_runs:
        place = _HEADER.index("pass^k")
        rows = [[*row[:place], *row[place + 1 :]] for row in rows]
    return Table("Applications", rows[0], rows[1:], range(_HEADER.index("executions"), len(rows[0]) - 1))


def summary_report(dataset: Dataset) -> Report:
    """All that the terminal shows, for Markdown."""
    headline, *more = _size_lines(dataset)
    trees = filter(None, more[:1])
    items = needs_attention(dataset)
    attention = [(it.label, it.subject, "; ".join([it.detail, *it.notes])) for it in items if not it.headline]
    tables = [
        Table("Needs attention", ("what", "where", "detail"), attention),
        _application_table(dataset),
        _call_table(dataset),
    ]
    notes = [*headlines(dataset, items), *trees, f"Read {inputs_words(dataset.inputs)}."]
    return Report(f"mesh{headline}", notes, tables)


def version_words(dataset: Dataset, application: str) -> str:
    """The version that describes it, or such as `2.3.0 90%, 2.4.0 10%` while several run side by side."""
    for each in (each for each in dataset.canaries if each.application == application and each.others):
        return f"{' and '.join(each.others)} {1 - each.share:.0%}, {each.version} {each.share:.0%}"
    known = dataset.newest.get(application) or dataset.traced.get(application)
    published = (
        own[0].version for (name, _), own in interfaces_by_kind(dataset.interfaces).items() if name == application
    )
    return (known.version if known else None) or next(published, None) or "-"


def _row(dataset: Dataset, health: Health) -> list[str]:
    records, suites = health.records, health.suites
    named = [health.application, version_words(dataset, health.application)]
    passing = f"{sum(each.pass_hat_k for each in suites)}/{sum(each.cases for each in suites)}" if suites else "-"
    if records is None:
        return [*named, "-", "-", "-", "-", passing, "-"]
    p95 = "-" if records.p95_duration_ms is None else format_duration(records.p95_duration_ms)
    spend = amount(records.own_spend_usd or 0, records.unpriced_calls, is_sampled=health.application in dataset.sampled)
    figures = [str(records.executions), format_percent(records.failure_rate), p95, spend]
    return [*named, *figures, passing, records.last_started_at[:10]]
