"""Every kind of drift as rows of one table."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from meshhub.common.text import counted
from meshhub.model.drift import Drift, Route, UndescribedConfig, UndescribedVersion
from meshhub.report.text.wording import listed

_HASH_SHOWN = 12


class Finding(NamedTuple):
    """One row of the table. `filters` are the search parameters that list its calls."""

    level: str
    kind: str
    application: str
    to: str | None
    names: list[str]
    evidence: str
    last_seen_at: str | None = None
    filters: Mapping[str, str | None] | None = None


def findings_of(drift: Drift) -> Iterator[Finding]:
    for route in drift.undeclared_calls:
        yield _calls("warn", "Undeclared call", route)
    for tool in drift.unlisted_tools or ():
        callers = f", from {listed([each.application for each in tool.callers])}" if tool.callers else ""
        evidence = counted(tool.calls, "call", grouped=True) + callers
        yield Finding("warn", "Tool not in the list", tool.application, None, [tool.tool], evidence, tool.last_seen_at)
    for version in drift.undescribed_versions:
        evidence = f"{_runs(version)}; snapshots describe {', '.join(version.described) or 'no version'}"
        names = [version.version]
        yield Finding("warn", "Undescribed version", version.application, None, names, evidence, version.last_seen_at)
    for config in drift.undescribed_configs:
        names = [config.workflow, config.config_hash[:_HASH_SHOWN]]
        yield Finding(
            "warn", "Undescribed configHash", config.application, None, names, _runs(config), config.last_seen_at
        )
    for contract in drift.unused_contracts:
        evidence = "declared, but the consumer’s records show no call"
        yield Finding("info", "Unused contract", contract.from_, contract.to, [contract.contract], evidence)
    for export in drift.unused_exports:
        evidence = "no snapshot imports it and no record shows it called"
        if export.unexplained_calls:
            evidence += f", though {counted(export.unexplained_calls, 'undeclared call')} may have been for it"
        yield Finding("info", "Unused export", export.application, None, [export.name], evidence)
    for route in drift.unchecked_calls:
        yield _calls("none", "Caller’s contracts unknown", route)


def _calls(level: str, kind: str, route: Route) -> Finding:
    names = [route.workflow] if route.tool is None else [route.workflow, route.tool]
    evidence = f"{counted(route.calls, 'call', grouped=True)}, {route.failed_calls:,} failed"
    filters = {"caller": route.from_, "receiver": route.to, "workflow": route.workflow, "tool": route.tool}
    return Finding(level, kind, route.from_, route.to, names, evidence, route.last_seen_at, filters)


def _runs(found: UndescribedVersion | UndescribedConfig) -> str:
    counts = ((found.executions, "execution"), (found.eval_runs, "eval run"))
    return " and ".join(counted(number, noun) for number, noun in counts if number)
