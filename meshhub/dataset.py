"""Holds the results of one reading of the files, from which commands and pages take their figures.

Code that queries `Dataset.engine` itself must apply `focus` on its own.
"""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from meshhub.analysis.bill import find_savings, forecast_month
from meshhub.analysis.causes import find_causes
from meshhub.analysis.dependencies import failing_dependencies, read_dependencies
from meshhub.analysis.focus import EVERYTHING, Focus
from meshhub.analysis.health import Entries, record_health, with_details
from meshhub.analysis.masked_ids import masked_id_warnings
from meshhub.analysis.spend import group_spend, model_spend, read_ledger
from meshhub.analysis.traces import Traced, traced_applications
from meshhub.analysis.trees import Forest
from meshhub.changes.explaining.answers import with_explanations, with_victims
from meshhub.changes.explaining.versions import Figures, compare_versions, newer_of_running, read_versions
from meshhub.changes.finding import daily_figures, find_changes_with_periods
from meshhub.changes.lost_caches import lost_caches
from meshhub.common.settings import Settings, SharedNames
from meshhub.common.text import did_you_mean
from meshhub.common.times import format_time
from meshhub.contracts.drift import find_drift
from meshhub.contracts.federation import check_contracts, unstable_reach
from meshhub.contracts.usage import find_refusals, with_usage
from meshhub.contracts.versions import newest_snapshots
from meshhub.formats.contract import Remarks
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.batch_pool import Progress
from meshhub.model.causes import Cause, CauseEvidence, ContractEvidence, Refusals
from meshhub.model.changes import Change, DayFigures
from meshhub.model.declared import EvalRun, Snapshot, Suite
from meshhub.model.dependencies import Dependency, DependencyEvidence, FailingDependency
from meshhub.model.drift import Drift
from meshhub.model.explanations import VersionComparison
from meshhub.model.federation import ContractCheck, DeclaredEdge, Federation
from meshhub.model.inputs import Described, Inputs, Narrowing, Window, narrowing_of
from meshhub.model.interfaces import Interface
from meshhub.model.observed import Edge, Health, RadarRow, RecordHealth
from meshhub.model.spend import GroupedSpend, Ledger, ModelSpend, Outlook, Saving, Spend
from meshhub.model.trees import TreeSummary
from meshhub.opened import OpenReading, open_paths

Result = TypeVar("Result")

_ON_BARE_KEYS = ". A bare key is that of a request's root, and APPLICATION:KEY reaches the executions under it"


def read_dataset(paths: Sequence[str | os.PathLike[str]], settings: Settings, progress: Progress | None) -> "Dataset":
    """Reads the paths. Raises an `InputError` for the first fault that it finds in them."""
    return _as_asked(open_paths(paths, settings, progress))


def _as_asked(opened: OpenReading) -> "Dataset":
    whole, names = Dataset(opened), opened.settings.focus
    return whole if names is None else Dataset(opened, Focus(frozenset(names)), whole)


def _narrowed_by(
    narrow: Callable[[Focus, Any], Any],
) -> Callable[[Callable[["Dataset"], Result]], "cached_property[Result]"]:
    """Declares a result that is worked out once, for the whole mesh. A focused dataset gets what `narrow` keeps."""

    def declare(work: Callable[["Dataset"], Result]) -> "cached_property[Result]":
        @wraps(work)
        def result(dataset: "Dataset") -> Any:
            if dataset.whole is dataset:
                return work(dataset)
            return narrow(dataset.focus, getattr(dataset.whole, work.__name__))

        return cached_property(result)

    return declare


class Dataset:
    """What meshhub's own features are handed. Each result is worked out when first asked for.

    Every result must follow `focus`: by `_narrowed_by`, in its SQL, or by being made of results that do. A test goes
    through all of them, and names the few that describe the reading itself.
    """

    def __init__(self, opened: OpenReading, focus: Focus = EVERYTHING, whole: "Dataset | None" = None) -> None:
        self.opened, self.focus, self._whole = opened, focus, whole
        self.reading, self.settings, self.engine = opened.reading, opened.settings, opened.engine
        self.formats, self.scratch_folder = opened.formats, opened.scratch_folder
        self.sources, self.files = self.reading.sources, self.reading.files
        names = [each.name for each in self.sources]
        self.forest: Forest = whole.forest if whole else Forest(self.engine, names, has_spans=bool(self.formats))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.opened.close()

    @property
    def is_closed(self) -> bool:
        return self.opened.is_closed

    def without(self, files: Sequence[str]) -> "Dataset":
        """The same paths read again, with these files set aside."""
        return _as_asked(self.opened.without(files))

    def refreshed(self) -> "Dataset":
        """A dataset of the files as they are now, which is this one if none was added, changed or removed."""
        newer = self.opened.refreshed()
        return self if newer is self.opened else _as_asked(newer)

    @property
    def whole(self) -> "Dataset":
        """The same reading without `focus`, for what must follow contracts or calls through every application."""
        return self._whole or self

    def reports_on(self, *applications: str | None) -> bool:
        """Whether `--application` and `--team` leave any of these applications in the report."""
        return self.focus.covers(*applications)

    @_narrowed_by(Focus.by_name)
    def newest(self) -> dict[str, Snapshot]:
        return newest_snapshots(self.reading.snapshots)

    @_narrowed_by(Focus.rows)
    def eval_runs(self) -> list[EvalRun]:
        return self.reading.eval_runs

    @cached_property
    def interfaces(self) -> list[Interface]:
        """Every version of each tool list and agent card."""
        return [each for each in self.reading.interfaces if self.reports_on(each.name)]

    @_narrowed_by(Focus.by_name)
    def suites(self) -> dict[str, list[Suite]]:
        return self.opened.suites

    @_narrowed_by(Focus.contracts)
    def contracts(self) -> ContractCheck:
        return check_contracts(self.newest)

    @_narrowed_by(Focus.by_name)
    def records(self) -> dict[str, RecordHealth]:
        """The counts and totals of each application that has executions, by its name."""
        return record_health(self.engine)

    @_narrowed_by(Focus.by_name)
    def entries(self) -> dict[str, Entries]:
        """The requests that start in each application, by its name. Most from outside come first."""
        return {name: Entries(*counts) for name, *counts in self.engine.tuples("health/entries")}

    @property
    def request_count(self) -> int:
        return sum(each.requests for each in self.entries.values())

    @cached_property
    def _remarks(self) -> list[Remarks]:
        """What each format has to warn of.

        With `--environment` all formats are asked, so that a bad name is refused.
        """
        formats = self.formats if self.settings.environment is None else SQL_FORMATS
        return [each.remarks(self.engine, self.settings) for each in formats]

    @property
    def shared_names(self) -> SharedNames:
        return self.opened.shared_names

    @cached_property
    def sampled(self) -> dict[str, float]:
        """For each application whose traces are known to be sampled, the share of its requests that was kept."""
        return {name: share for each in self.formats for name, share in each.sampled(self.engine).items()}

    @cached_property
    def traces_lack_model_calls(self) -> bool:
        """Whether there are traces, and no model call in them. A spend of 0 may then only mean that none is traced."""
        return bool(self.formats) and not any(each.has_model_calls(self.engine) for each in self.formats)

    @cached_property
    def warnings(self) -> list[str]:
        of_formats = (warning for each in self._remarks for warning in each.warnings)
        return [
            *self.reading.warnings,
            *of_formats,
            *(masked_id_warnings(self.engine) if self.reading.segments else []),
            *self.notes_on_config(),
            *([self._nothing_matches()] if self.settings.conditions and not self.whole.records else []),
        ]

    def _nothing_matches(self) -> str:
        """The advice on bare keys is left out where a window or a tenant is the likelier reason."""
        conditions = self.settings.conditions
        words = f"no request matches {', '.join(map(str, conditions))}"
        if self.window or self.settings.tenants:
            return f"{words} among {self.window or 'those of the chosen tenants'}"
        return words + _ON_BARE_KEYS * any(":" not in each.key for each in conditions)

    def notes_on_config(self) -> list[str]:
        """A warning for each table of `--config` that names no application, since it would do nothing, unnoticed."""
        config = self.settings.config
        # A proxy is no application, and the format that has proxies checks their names.
        if not (named := {*config.applications, *config.teams} - set(config.pass_through)):
            return []
        known = {name for name, _ in self.engine.tuples("narrowing/names")}
        known |= {*self.whole.applications, *self.shared_names} if named - known else set()
        return [
            f"{config.file}: [applications.{name}] matches no application{did_you_mean(name, known)}"
            for name in sorted(named - known)
        ]

    def has_only_traces(self) -> bool:
        """Whether all executions come from traces, with no snapshot or eval run. Reports then do not mention those."""
        whole = self.whole
        return (
            bool(whole.traced)
            and whole.records.keys() <= whole.traced.keys()
            and not (whole.snapshots or whole.eval_runs)
        )

    @property
    def window(self) -> Window | None:
        bounds = [format_time(moment) if moment else None for moment in (self.settings.since, self.settings.until)]
        return Window(*bounds) if any(bounds) else None

    @property
    def narrowing(self) -> Narrowing | None:
        return narrowing_of(self.settings)

    @cached_property
    def inputs(self) -> Inputs:
        reading = self.reading
        return Inputs(
            describe=len(self.snapshots),
            eval_runs=len(self.eval_runs),
            records=sum(records.executions for records in self.records.values()),
            duplicates=self.engine.tuples("health/duplicates")[0][0],
            files=reading.files,
            passed_over=[each.name for each in reading.passed_over] or None,
            window=self.window,
            narrowing=self.narrowing,
            skipped_lines=sum(each.skipped_lines or 0 for each in reading.files) or None,
            in_flight=sum(each.in_flight for each in self._remarks) or None,
            housekeeping=sum(each.housekeeping for each in self._remarks) or None,
            interfaces=len(self.interfaces) or None,
        )

    @_narrowed_by(Focus.by_name)
    def traced(self) -> dict[str, Traced]:
        return traced_applications(self.engine, self.newest)

    @_narrowed_by(Focus.snapshots)
    def snapshots(self) -> list[Described]:
        return [Described(each.name, each.version, each.file) for each in self.reading.snapshots]

    @_narrowed_by(Focus.names)
    def applications(self) -> list[str]:
        ends = [(edge.from_, edge.to) for edges in (self.edges, self.contracts.edges) for edge in edges]
        published = [each.name for each in self.interfaces]
        return sorted(set().union(self.newest, self.records, self.suites, published, *ends))

    @_narrowed_by(Focus.rows)
    def edges(self) -> list[Edge]:
        return self.engine.rows(Edge, "health/edges")

    @_narrowed_by(Focus.rows)
    def declared_edges(self) -> list[DeclaredEdge]:
        return with_usage(self.contracts.edges, self.engine, self.records)

    @_narrowed_by(Focus.drift)
    def drift(self) -> Drift:
        snapshots, pairings = self.reading.snapshots, self.contracts.pairings
        edges, interfaces = self.declared_edges, self.reading.interfaces
        return find_drift(self.engine, snapshots, self.newest, self.eval_runs, pairings, edges, interfaces)

    @_narrowed_by(Focus.rows)
    def health(self) -> list[Health]:
        records, suites = with_details(self.records, self.engine, find_causes(self.engine), self.ledger), self.suites
        return [
            Health(application=name, records=records.get(name), suites=suites.get(name, []))
            for name in self.applications
        ]

    @_narrowed_by(Focus.causes)
    def cause_evidence(self) -> list[CauseEvidence]:
        return with_victims(self.engine, find_causes(self.engine))

    @property
    def causes(self) -> list[Cause]:
        return [each.cause for each in self.cause_evidence]

    @_narrowed_by(Focus.rows)
    def dependency_evidence(self) -> list[DependencyEvidence]:
        return read_dependencies(self.engine)

    @property
    def dependencies(self) -> list[Dependency]:
        return [each.dependency for each in self.dependency_evidence]

    @property
    def failing_dependencies(self) -> list[FailingDependency]:
        return failing_dependencies(self.dependency_evidence)

    @_narrowed_by(Focus.refusals)
    def contract_evidence(self) -> list[ContractEvidence]:
        return find_refusals(self.engine, self.declared_edges, self.newest)

    @property
    def refusals(self) -> list[Refusals]:
        return [each.refusals for each in self.contract_evidence]

    @cached_property
    def ledger(self) -> Ledger:
        return read_ledger(self.engine, self.focus.applications)

    @property
    def spend(self) -> Spend:
        return replace(self.ledger.total, is_sampled=(self.reports_on(*self.sampled) and bool(self.sampled)) or None)

    def spend_by(self, keys: Sequence[str]) -> GroupedSpend:
        return group_spend(self.engine, keys, self.focus.applications)

    @_narrowed_by(Focus.rows)
    def model_spend(self) -> list[ModelSpend]:
        return model_spend(self.engine)

    @_narrowed_by(Focus.rows)
    def changes(self) -> list[Change]:
        return with_explanations(self.engine, find_changes_with_periods(self.engine, self.edges))

    @_narrowed_by(Focus.by_name)
    def versions_run(self) -> dict[str, list[str]]:
        """The versions that each application ran, in the order of their first executions."""
        return {name: [each.version for each in runs] for name, runs in read_versions(self.engine).items()}

    @_narrowed_by(Focus.rows)
    def canaries(self) -> list[VersionComparison]:
        """For each application with several versions running, how the newest compares with the others."""
        asked = [(run, runs) for runs in read_versions(self.engine).values() if (run := newer_of_running(runs))]
        return compare_versions(self.engine, asked, self.known_figures()) if asked else []

    def compare_version(self, application: str, version: str) -> VersionComparison | None:
        """Compares a version with the others that ran beside it. Returns None if it never ran."""
        runs = read_versions(self.engine).get(application, [])
        asked = [(run, runs) for run in runs if run.version == version]
        return compare_versions(self.engine, asked, self.known_figures())[0] if asked else None

    def known_figures(self) -> Figures:
        scores = self.engine.tuples("explaining/score_names")
        return Figures(scores, self.settings.config.lower_is_better, is_spend_known=not self.traces_lack_model_calls)

    @cached_property
    def outlook(self) -> Outlook:
        return forecast_month(self.engine, self.focus.applications, self.settings.since)

    @_narrowed_by(Focus.rows)
    def savings(self) -> list[Saving]:
        return find_savings(self.engine, lost_caches(self.engine), self.radar)

    @_narrowed_by(Focus.by_name)
    def days(self) -> dict[str, list[DayFigures]]:
        """By application, the days on which it ran, oldest first."""
        return daily_figures(self.engine)

    @_narrowed_by(Focus.rows)
    def radar(self) -> list[RadarRow]:
        return self.engine.rows(RadarRow, "radar/rows")

    @cached_property
    def federation(self) -> Federation:
        whole, contracts = self.whole, self.contracts
        reach = self.focus.reach(unstable_reach(whole.suites, whole.contracts.edges, whole.edges))
        return Federation(contracts.problems, contracts.undeclared, reach, contracts.unchecked)

    @cached_property
    def trees(self) -> list[TreeSummary]:
        return self.forest.summaries()
