"""The library: `load`, and the `Hub` that it gives. This is the public face of a `Dataset`."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from meshhub.analysis.spend import spend_keys
from meshhub.common.errors import UsageError
from meshhub.common.options import Options, Paths, listed
from meshhub.common.settings import Moment, parse_count
from meshhub.dataset import Dataset, read_dataset
from meshhub.ingest.batch_pool import Progress
from meshhub.ingest.discovery import identities_of
from meshhub.model.causes import Cause, Refusals
from meshhub.model.changes import Change
from meshhub.model.dependencies import Dependency
from meshhub.model.drift import Drift
from meshhub.model.explanations import VersionComparison
from meshhub.model.federation import DeclaredEdge, Federation
from meshhub.model.inputs import Described, Inputs, Window
from meshhub.model.interfaces import Interface
from meshhub.model.observed import Edge, Health, RadarRow
from meshhub.model.spend import Forecast, GroupedSpend, Saving, Spend
from meshhub.model.trees import Tree, TreeSummary
from meshhub.narrowing import require_known_names

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from meshhub.diff.result import Difference
    from meshhub.gate.findings import Gate
    from meshhub.impact.reach import Impact
    from meshhub.views.database import Database


def load(
    *paths: Paths,
    since: Moment | None = None,
    until: Moment | None = None,
    now: Moment | None = None,
    config: str | os.PathLike[str] | None = None,
    environment: str | None = None,
    tenant: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    application: str | Sequence[str] = (),
    team: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    skip_bad_lines: bool = False,
    cache: bool = True,
    memory_limit: str | int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Hub":
    """Reads traces, record files, snapshots and eval runs. The keywords are the command line's options.

    `progress` is called with the bytes read so far and the bytes to read. Raises `UsageError` or `InputError`.
    """
    keywords = locals()
    options = Options(**{each.name: keywords[each.name] for each in fields(Options)})
    dataset = read_dataset(listed(*paths), options.settings, progress)
    require_known_names(dataset)
    return Hub(dataset)


class Hub:
    """The mesh as the files showed it when `load` read them. Each result is worked out when first asked for."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def __repr__(self) -> str:
        """The summary that `meshhub show` prints, which is what a notebook or a prompt shows of a hub."""
        from meshhub.report.text.glance import glance

        return "<closed Hub>" if self._dataset.is_closed else glance(self._dataset)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the memory and the temporary files. Results that were already read stay usable."""
        self._dataset.close()

    def refreshed(self) -> "Hub":
        """This hub if no file was added, changed or removed. Else a new one, for which only those were read."""
        dataset = self._dataset.refreshed()
        return self if dataset is self._dataset else Hub(dataset)

    @property
    def warnings(self) -> list[str]:
        return self._dataset.warnings

    @property
    def window(self) -> Window | None:
        """What `since` and `until` let in, if either was given."""
        return self._dataset.window

    @property
    def inputs(self) -> Inputs:
        return self._dataset.inputs

    @property
    def snapshots(self) -> list[Described]:
        """The name, version and file of each snapshot, in the order that they were read."""
        return self._dataset.snapshots

    @property
    def interfaces(self) -> list[Interface]:
        """Every version of each MCP tool list and A2A agent card."""
        return self._dataset.interfaces

    @property
    def applications(self) -> list[str]:
        """Every name in a snapshot, a record, an eval run, an observed call or a declared contract, sorted."""
        return self._dataset.applications

    @property
    def edges(self) -> list[Edge]:
        """The calls from one application to another that the executions show, summed for each pair."""
        return self._dataset.edges

    @property
    def declared_edges(self) -> list[DeclaredEdge]:
        """The contracts that the snapshots declare between applications, and how much each is used."""
        return self._dataset.declared_edges

    @property
    def drift(self) -> Drift:
        """Where the snapshots and the records or eval runs have come apart."""
        return self._dataset.drift

    @property
    def health(self) -> list[Health]:
        """The figures of every application, sorted by its name."""
        return self._dataset.health

    @property
    def causes(self) -> list[Cause]:
        """Where failures began, the cause that failed most requests first."""
        return self._dataset.causes

    @property
    def dependencies(self) -> list[Dependency]:
        """Each application's calls of models, tools, databases, queues and hosts, the most failed first."""
        return self._dataset.dependencies

    @property
    def refusals(self) -> list[Refusals]:
        """The broken contracts under which calls were refused: how many, and since when and which version."""
        return self._dataset.refusals

    @property
    def spend(self) -> Spend:
        """What the mesh cost, with each dollar counted once."""
        return self._dataset.spend

    def spend_by(self, *keys: str) -> GroupedSpend:
        """The same total by any dimensions, `step`, `day` or `month`. `row["cloud.region"]` gives an attribute."""
        return self._dataset.spend_by(spend_keys(keys))

    @property
    def forecast(self) -> Forecast | None:
        """What the newest record's month will cost, or None where the records cannot tell."""
        return self._dataset.outlook.forecast

    @property
    def savings(self) -> list[Saving]:
        """Ways to spend less, largest first. They may overlap, so do not add them up."""
        return self._dataset.savings

    @property
    def canaries(self) -> list[VersionComparison]:
        """For each application with several versions running, how the newest compares with the others."""
        return self._dataset.canaries

    @property
    def changes(self) -> list[Change]:
        """When an application's failures, durations or spend moved, or its traffic stopped. The worse come first."""
        return self._dataset.changes

    @property
    def radar(self) -> list[RadarRow]:
        """Every model step, the candidates to become plain code first."""
        return self._dataset.radar

    @property
    def federation(self) -> Federation:
        return self._dataset.federation

    @property
    def trees(self) -> list[TreeSummary]:
        """The trees that cross applications, oldest first."""
        return self._dataset.trees

    def tree(self, execution_id: str, *, application: str | None = None, tenant_id: str | None = None) -> Tree | None:
        """The whole tree that holds this execution, or the oldest of several with its id."""
        return self._dataset.forest.holding(execution_id, application, tenant_id, whole=True)

    def check(
        self,
        *candidates: Paths,
        strict: bool = False,
        deployed: Mapping[str, str] | None = None,
        canary: Mapping[str, str] | None = None,
        **limits: str | float | None,
    ) -> "Gate":
        """What `meshhub check` finds. `limits` are its options, such as `max_failure_rate="5%"`."""
        from meshhub.gate.request import flags_of, read_request
        from meshhub.gate.run import run_gate

        dataset = self._dataset
        versions = ([f"{name}={version}" for name, version in (each or {}).items()] for each in (deployed, canary))
        request = read_request(dataset.settings.config, flags_of(limits), listed(*candidates), *versions)
        files = [each.source.path for each in request.candidates]
        # A candidate that lies among the inputs must not be its own baseline.
        is_among = identities_of(files, "") & identities_of((each.path for each in dataset.reading.documents), "")
        with dataset.without(files) if is_among else contextlib.nullcontext(dataset) as rest:
            return run_gate(rest, request, strict)

    def impact(self, application: str, *, limit: int | None = 20) -> "Impact":
        """Who is reached if the application breaks, with at most `limit` execution ids for each workflow."""
        from meshhub.impact.reach import impact_of

        most = None if limit is None else parse_count(str(limit), "limit")
        return impact_of(application, self._dataset, self.inputs.records if most is None else most)

    def diff(self, new: "Hub") -> "Difference":
        """What changed from this hub to the `new` one."""
        from meshhub.diff.result import difference

        if not isinstance(new, Hub):
            raise UsageError("usage.option-value", f"diff takes a Hub, as `load` gives, not a {type(new).__name__}")
        return difference(self._dataset, new._dataset)

    def sql(
        self, query: str, params: Sequence[Any] | Mapping[str, Any] | None = None, **frames: Any
    ) -> "DuckDBPyRelation":
        """The result of a query on the public views, to be read before the hub closes.

        `params` fill `?` or `$name`. Any other keyword is a DataFrame or an Arrow table, under that name in the query.
        """
        return self._database.sql(query, params, frames)

    @cached_property
    def _database(self) -> "Database":
        from meshhub.views.database import Database

        return Database(self._dataset)
