"""The one object that every output reads, so that no two of them can disagree."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from meshhub.analysis.drift import find_drift
from meshhub.analysis.federation import unstable_reach
from meshhub.analysis.usage import with_usage
from meshhub.core import Core
from meshhub.model.drift import Drift
from meshhub.model.federation import DeclaredEdge, Federation
from meshhub.model.health import Health
from meshhub.model.inputs import Described, Inputs, Window
from meshhub.model.observed import Edge, RadarRow
from meshhub.model.trees import Tree, TreeSummary
from meshhub.origin import Origin
from meshhub.settings import Moment, Settings, parse_moment, parse_size
from meshhub.store.store import Progress
from meshhub.times import format_time

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from meshhub.views.database import Database


def load(
    *paths: str | os.PathLike[str],
    since: Moment | None = None,
    until: Moment | None = None,
    exclude: str | Sequence[str] = (),
    skip_bad_lines: bool = False,
    cache: bool = True,
    memory_limit: str | int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Hub":
    """Reads snapshots, eval runs and record exports. The keywords are the command line's options.

    `progress` is called with the bytes read so far and the bytes to read. Raises `UsageError` or `InputError`.
    """
    settings = Settings(
        since=parse_moment(since, "--since"),
        until=parse_moment(until, "--until"),
        exclude=[exclude] if isinstance(exclude, str) else list(exclude),
        skip_bad_lines=skip_bad_lines,
        cache=cache,
        memory_bytes=parse_size(memory_limit, "--memory-limit"),
        threads=threads,
        scheduler=scheduler,
    )
    origin = Origin(paths, settings)
    try:
        return Hub(Core(origin, origin.read(progress)))
    except BaseException:
        origin.store.close()
        raise


class Hub:
    """The mesh as the files showed it when `load` read them. Each result is worked out when first asked for."""

    def __init__(self, core: Core) -> None:
        self.core = core  # for meshhub's own modules; not part of the interface

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the memory and the temporary files. Results that were already read stay usable."""
        self.core.close()

    def refreshed(self) -> "Hub":
        """This hub if no file was added, changed or removed. Else a new one, for which only those were read."""
        origin, reading = self.core.origin, self.core.reading
        return self if origin.is_as_read(reading) else Hub(Core(origin, origin.read(earlier=reading)))

    @property
    def warnings(self) -> list[str]:
        return self.core.reading.warnings

    @property
    def window(self) -> Window | None:
        """What `since` and `until` let in, if either was given."""
        settings = self.core.origin.settings
        bounds = [format_time(moment) if moment else None for moment in (settings.since, settings.until)]
        return Window(*bounds) if any(bounds) else None

    @cached_property
    def inputs(self) -> Inputs:
        reading = self.core.reading
        return Inputs(
            describe=len(reading.snapshots),
            eval_runs=len(reading.eval_runs),
            records=sum(records.executions for records in self.core.records.values()),
            duplicates=self.core.engine.tuples("duplicates")[0][0],
            files=reading.files,
            window=self.window,
            skipped_lines=sum(each.skipped_lines or 0 for each in reading.files) or None,
        )

    @cached_property
    def snapshots(self) -> list[Described]:
        """In the order read."""
        return [Described(each.name, each.version, each.file) for each in self.core.reading.snapshots]

    @cached_property
    def applications(self) -> list[str]:
        """Every name in a snapshot, a record, an eval run, an observed call or a declared contract, sorted."""
        ends = [(edge.from_, edge.to) for edges in (self.edges, self.core.contracts.edges) for edge in edges]
        return sorted(set().union(self.core.newest, self.core.records, self.core.suites, *ends))

    @cached_property
    def edges(self) -> list[Edge]:
        """Who was seen to call whom."""
        return self.core.engine.rows(Edge, "edges")

    @cached_property
    def declared_edges(self) -> list[DeclaredEdge]:
        """Who says that it calls whom, and how much each contract is used."""
        return with_usage(self.core.contracts.edges, self.core.engine, self.core.records)

    @cached_property
    def drift(self) -> Drift:
        """Where the snapshots and the records or eval runs have come apart."""
        core, reading = self.core, self.core.reading
        pairings = core.contracts.pairings
        return find_drift(core.engine, reading.snapshots, core.newest, reading.eval_runs, pairings, self.declared_edges)

    @cached_property
    def health(self) -> list[Health]:
        """Of every application, by name."""
        records, suites = self.core.records, self.core.suites
        return [
            Health(application=name, records=records.get(name), suites=suites.get(name, []))
            for name in self.applications
        ]

    @cached_property
    def radar(self) -> list[RadarRow]:
        """Every model step, the candidates to become plain code first."""
        return self.core.engine.rows(RadarRow, "radar")

    @cached_property
    def federation(self) -> Federation:
        contracts = self.core.contracts
        reach = unstable_reach(self.core.suites, contracts.edges, self.edges)
        return Federation(contracts.problems, contracts.undeclared, reach)

    @cached_property
    def trees(self) -> list[TreeSummary]:
        """The trees that cross applications, oldest first."""
        return self.core.trees.summaries()

    def tree(self, execution_id: str, *, application: str | None = None, tenant_id: str | None = None) -> Tree | None:
        """The whole tree that holds this execution, or the oldest of several with its id."""
        return self.core.trees.holding(execution_id, application, tenant_id, whole=True)

    def sql(self, query: str, params: Sequence[Any] | Mapping[str, Any] | None = None) -> "DuckDBPyRelation":
        """The result of a query on the public views, to be read before the hub closes. `params` fill `?` or `$name`."""
        return self._database.sql(query, params)

    @cached_property
    def _database(self) -> "Database":
        from meshhub.views.database import Database

        return Database(self)
