"""The hub as lines of text. They may hold control characters, which the caller must escape."""

from meshhub.common.text import counted, format_duration, format_percent, table_lines
from meshhub.contracts.versions import interfaces_by_kind
from meshhub.dataset import Dataset
from meshhub.model.observed import Health
from meshhub.report.attention import needs_attention
from meshhub.report.text.headlines import headlines
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import amount, inputs_words, left_out_notes

_HEADER = ("application", "version", "executions", "failed", "p95", "own spend", "pass^k", "last record")


def workflow_count(dataset: Dataset) -> int:
    return sum(len(each.workflows) for known in (dataset.newest, dataset.traced) for each in known.values())


def summary_lines(dataset: Dataset) -> list[str]:
    """The size of the mesh. For traces alone, it names only what they have."""
    inputs, trees = dataset.inputs, dataset.forest.count()
    candidates = sum(row.is_candidate for row in dataset.radar)
    size = [counted(len(dataset.applications), "application"), counted(workflow_count(dataset), "workflow")]
    if dataset.has_only_traces():
        counts = {
            counted(inputs.records, "execution", grouped=True): True,
            f"{counted(trees, 'request', grouped=True)} across applications": trees,
            f"{counted(candidates, 'model step')} could be replaced by plain code": candidates,
            counted(inputs.interfaces or 0, "interface"): inputs.interfaces,
        }
        return [
            "hub: " + " · ".join(size + [words for words, count in counts.items() if count]),
            *left_out_notes(inputs),
        ]
    return [
        f"hub: {' · '.join(size)} · {counted(len(dataset.edges), 'observed cross-service edge')}",
        f"{counted(trees, 'execution tree')} across applications · {counted(candidates, 'crystallization candidate')}",
        f"snapshots {inputs.describe} · eval runs {inputs.eval_runs} · kept executions {inputs.records}"
        + (f" · interfaces {inputs.interfaces}" if inputs.interfaces else ""),
        *left_out_notes(inputs),
    ]


def application_lines(dataset: Dataset) -> list[str]:
    table = _application_table(dataset)
    return table_lines(table.header, table.rows, table.right)


def _application_table(dataset: Dataset) -> Table:
    """Without eval runs it has no column for them."""
    rows = [_HEADER, *(_row(dataset, health) for health in dataset.health)]
    if not dataset.eval_runs:
        place = _HEADER.index("pass^k")
        rows = [[*row[:place], *row[place + 1 :]] for row in rows]
    return Table("Applications", rows[0], rows[1:], range(_HEADER.index("executions"), len(rows[0]) - 1))


def summary_report(dataset: Dataset) -> Report:
    """All that the terminal shows, for Markdown."""
    headline, *more = summary_lines(dataset)
    trees = [] if dataset.has_only_traces() else more[:1]
    items = needs_attention(dataset)
    attention = [(it.label, it.subject, "; ".join([it.detail, *it.notes])) for it in items if not it.headline]
    tables = [
        Table("Needs attention", ("what", "where", "detail"), attention),
        _application_table(dataset),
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
