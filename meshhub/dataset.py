"""One reading of the files, with the engine over it and every result. All outputs read it, so none can disagree."""

import dataclasses
import math
import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Self

from msgspec.structs import replace

from meshhub.analysis.causes import find_causes
from meshhub.analysis.changes.finding import daily_figures, find_changes
from meshhub.analysis.given import application_tables, given_tables
from meshhub.analysis.health import record_health, with_answers
from meshhub.analysis.masked_ids import masked_id_warnings
from meshhub.analysis.spend import group_spend, model_spend, read_ledger
from meshhub.analysis.suites import latest_suites
from meshhub.analysis.traces import Traced, traced_applications
from meshhub.analysis.trees import Forest
from meshhub.common.errors import UsageError
from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings
from meshhub.common.shared_names import SharedNames, with_full_names
from meshhub.common.times import format_time
from meshhub.contracts.drift import find_drift
from meshhub.contracts.federation import check_contracts, unstable_reach
from meshhub.contracts.refusals import find_refusals
from meshhub.contracts.usage import with_usage
from meshhub.contracts.versions import newest_snapshots
from meshhub.formats.contract import Remarks
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.batch_pool import Progress
from meshhub.ingest.loader import Loader
from meshhub.ingest.reading import Reading
from meshhub.model.causes import Cause, CauseEvidence, ContractEvidence, Refusals
from meshhub.model.changes import Change, DayFigures
from meshhub.model.drift import Drift
from meshhub.model.federation import ContractCheck, DeclaredEdge, Federation
from meshhub.model.health import Health
from meshhub.model.inputs import Described, Inputs, Narrowing, Window, narrowing_of
from meshhub.model.observed import Edge, RadarRow, RecordHealth
from meshhub.model.spend import GroupedSpend, Ledger, ModelSpend, Spend
from meshhub.model.trees import TreeSummary
from meshhub.shards.startup import start_hub_engine

# The trees come first, since most else waits for them.
_AHEAD = ("causes", "radar", "model_spend", "drift", "changes", "contract_evidence", "health", "days")
_THREADS_AHEAD = 2
_LEAST_MEMORY_AHEAD = 4 * 10**9  # queries side by side need room side by side


def read_dataset(paths: Sequence[str | os.PathLike[str]], settings: Settings, progress: Progress | None) -> "Dataset":
    """Raises the first fault in the inputs."""
    loader = Loader(paths, settings)
    try:
        return Dataset(loader, loader.read(progress))
    except BaseException:
        loader.pool.close()
        raise


class Dataset:
    """What meshhub's own features are handed. Each result is worked out when first asked for."""

    focus: frozenset[str] | None = None  # the applications that it reports on, if not all

    def __init__(self, loader: Loader, reading: Reading) -> None:
        self._loader = loader
        self.reading = reading
        self.settings = loader.settings
        self.scratch_folder = loader.pool.workspace.path
        self.sources, self.files, self.eval_runs = reading.sources, reading.files, reading.eval_runs
        self.newest = newest_snapshots(reading.snapshots)
        self.suites = latest_suites(self.eval_runs)
        self.formats = reading.sql_formats()
        self._given = given_tables(reading, self.settings, self.suites)
        self.engine = start_hub_engine(reading, self._given, self.settings, loader.pool)
        if (self.settings.applications or self.settings.config.teams) and self.shared_names:
            self.settings = with_full_names(self.settings, self.shared_names)
            self._given |= application_tables(self.settings)
        self.forest = Forest(self.engine, [source.name for source in self.sources])
        self._closed = threading.Lock()
        loader.hold()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._closed.acquire(blocking=False):
            self.engine.close()
            self.reading.parts.clear()
            self._loader.let_go()

    @property
    def is_closed(self) -> bool:
        return self._closed.locked()

    def without(self, files: Sequence[str]) -> "Dataset":
        """The same paths read again, with these files set aside."""
        return read_dataset(self._loader.paths, dataclasses.replace(self._loader.settings, set_aside=files), None)

    def refreshed(self) -> "Dataset":
        """This one if no file was added, changed or removed. Else a new one, for which only those were read."""
        if self.is_closed:
            raise UsageError("hub.closed", "this hub is closed: load it again")
        if self._loader.is_as_read(self.reading):
            return self
        return Dataset(self._loader, self._loader.read(earlier=self.reading))

    @property
    def whole(self) -> "Dataset":
        """The same reading without `focus`, for what must follow contracts or calls through every application."""
        return self

    def reports_on(self, *applications: str | None) -> bool:
        """On any of them."""
        return self.focus is None or not self.focus.isdisjoint(applications)

    def narrow_contracts(self, contracts: ContractCheck) -> ContractCheck:
        pairings = [each for each in contracts.pairings if self.reports_on(each.edge.from_, each.edge.to)]
        return ContractCheck(pairings, list(filter(self.reports_on, contracts.undeclared)))

    def work_ahead(self) -> None:
        """For a caller that will ask for every result."""
        has_room = self.settings.thread_count > 1 and (self.settings.memory_budget or math.inf) >= _LEAST_MEMORY_AHEAD
        if has_room and not self.engine.remembers("health/durations"):  # which only such a caller asks for
            self.engine.work_ahead([partial(getattr, self, name) for name in _AHEAD], _THREADS_AHEAD)

    def remembered(self, name: str, make: Callable[[], bytes]) -> bytes:
        """What `make` gave for these files and settings, from the cache if it can. It must not depend on the time."""
        cache, reading = self._loader.pool.cache, self.reading
        if not (cache and self.engine.answers):  # which it has only if the cache vouches for every file
            return make()
        settings = {name: each for name, each in vars(self.settings).items() if name != "now"}
        inputs = (reading.sources, reading.passed_over, reading.warnings)
        question = release() + ascii([name, inputs, settings, self._given]).encode()
        if (content := cache.recall(question)) is None:
            cache.remember(question, content := make())
        return content

    @cached_property
    def contracts(self) -> ContractCheck:
        return check_contracts(self.newest)

    @cached_property
    def records(self) -> dict[str, RecordHealth]:
        """By application, for those that have any."""
        return record_health(self.engine)

    @cached_property
    def _remarks(self) -> list[Remarks]:
        """An `--environment` is judged by every format, so that one which matches nothing is refused."""
        formats = self.formats if self.settings.environment is None else SQL_FORMATS
        return [each.remarks(self.engine, self.settings) for each in formats]

    @cached_property
    def shared_names(self) -> SharedNames:
        return {name: full for each in self.formats for name, full in each.shared_names(self.engine).items()}

    @cached_property
    def sampled(self) -> dict[str, float]:
        """By application, the share of its requests that was kept, where that is known not to be all."""
        return {name: share for each in self.formats for name, share in each.sampled(self.engine).items()}

    @cached_property
    def traces_lack_model_calls(self) -> bool:
        """Then their spend of 0 may only mean that model calls are not traced."""
        return bool(self.formats) and not any(each.has_model_calls(self.engine) for each in self.formats)

    @cached_property
    def warnings(self) -> list[str]:
        of_formats = (warning for each in self._remarks for warning in each.warnings)
        return [
            *self.reading.warnings,
            *of_formats,
            *(masked_id_warnings(self.engine) if self.reading.segments else []),
        ]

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
        )

    @cached_property
    def traced(self) -> dict[str, Traced]:
        found = traced_applications(self.engine, self.whole.newest)
        return {name: each for name, each in found.items() if self.reports_on(name)}

    @cached_property
    def snapshots(self) -> list[Described]:
        return [Described(each.name, each.version, each.file) for each in self.reading.snapshots]

    @cached_property
    def applications(self) -> list[str]:
        ends = [(edge.from_, edge.to) for edges in (self.edges, self.contracts.edges) for edge in edges]
        return sorted(set().union(self.newest, self.records, self.suites, *ends))

    @cached_property
    def edges(self) -> list[Edge]:
        return self.engine.rows(Edge, "health/edges")

    @cached_property
    def declared_edges(self) -> list[DeclaredEdge]:
        return with_usage(self.contracts.edges, self.engine, self.records)

    @cached_property
    def drift(self) -> Drift:
        snapshots, pairings = self.reading.snapshots, self.contracts.pairings
        return find_drift(self.engine, snapshots, self.newest, self.eval_runs, pairings, self.declared_edges)

    @cached_property
    def health(self) -> list[Health]:
        records, suites = with_answers(self.records, self.engine, self.cause_evidence, self.ledger), self.suites
        return [
            Health(application=name, records=records.get(name), suites=suites.get(name, []))
            for name in self.applications
        ]

    @cached_property
    def cause_evidence(self) -> list[CauseEvidence]:
        return find_causes(self.engine)

    @property
    def causes(self) -> list[Cause]:
        return [each.cause for each in self.cause_evidence]

    @cached_property
    def contract_evidence(self) -> list[ContractEvidence]:
        return find_refusals(self.engine, self.declared_edges, self.newest)

    @property
    def refusals(self) -> list[Refusals]:
        return [each.refusals for each in self.contract_evidence]

    @cached_property
    def ledger(self) -> Ledger:
        return read_ledger(self.engine, self.focus)

    @property
    def spend(self) -> Spend:
        return replace(self.ledger.total, is_sampled=(self.reports_on(*self.sampled) and bool(self.sampled)) or None)

    def spend_by(self, keys: Sequence[str]) -> GroupedSpend:
        return group_spend(self.engine, keys, self.focus)

    @cached_property
    def model_spend(self) -> list[ModelSpend]:
        return model_spend(self.engine)

    @cached_property
    def changes(self) -> list[Change]:
        return find_changes(self.engine, self.edges)

    @cached_property
    def days(self) -> dict[str, list[DayFigures]]:
        """By application, the days on which it ran, oldest first."""
        return daily_figures(self.engine)

    @cached_property
    def radar(self) -> list[RadarRow]:
        return self.engine.rows(RadarRow, "radar/rows")

    @cached_property
    def federation(self) -> Federation:
        contracts = self.contracts
        reach = unstable_reach(self.suites, contracts.edges, self.edges)
        return Federation(contracts.problems, contracts.undeclared, reach, contracts.unchecked)

    @cached_property
    def trees(self) -> list[TreeSummary]:
        return self.forest.summaries()
