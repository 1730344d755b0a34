"""The hub as lines of text. Whoever prints them makes them printable."""

from meshhub.hub import Hub
from meshhub.model.health import Health
from meshhub.text import counted, format_duration, format_percent, format_usd, table_lines

_HEADER = ("application", "version", "executions", "failed", "p95", "spend", "pass^k", "last record")


def workflow_count(hub: Hub) -> int:
    return sum(len(snapshot.workflows) for snapshot in hub.core.newest.values())


def summary_lines(hub: Hub) -> list[str]:
    candidates = sum(row.is_candidate for row in hub.radar)
    return [
        f"hub: {counted(len(hub.applications), 'application')} · {counted(workflow_count(hub), 'workflow')}"
        f" · {counted(len(hub.edges), 'observed cross-service edge')}",
        f"{counted(hub.core.trees.count(), 'execution tree')} across applications"
        f" · {counted(candidates, 'crystallization candidate')}",
        f"snapshots {hub.inputs.describe} · eval runs {hub.inputs.eval_runs} · kept executions {hub.inputs.records}",
    ]


def application_lines(hub: Hub) -> list[str]:
    return table_lines(_HEADER, (_row(hub, health) for health in hub.health), right=range(2, 7))


def _row(hub: Hub, health: Health) -> list[str]:
    snapshot, records, suites = hub.core.newest.get(health.application), health.records, health.suites
    named = [health.application, snapshot.version if snapshot else "-"]
    passing = f"{sum(each.pass_hat_k for each in suites)}/{sum(each.cases for each in suites)}" if suites else "-"
    if records is None:
        return [*named, "-", "-", "-", "-", passing, "-"]
    p95 = "-" if records.p95_duration_ms is None else format_duration(records.p95_duration_ms)
    figures = [str(records.executions), format_percent(records.failure_rate), p95, format_usd(records.spend_usd)]
    return [*named, *figures, passing, records.last_started_at[:10]]
