"""The execution trees. All are placed and counted, and only those that are asked for are assembled."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from meshhub.analysis.tree_assembly import assemble
from meshhub.analysis.tree_marks import mark_causes, mark_critical_path, mark_unpriced
from meshhub.engine.engine import Engine
from meshhub.model.trees import Caller, RequestTotals, Tree, TreeSummary

_MOST_LONE = 100_000  # more than a page has room for, and fewer than `max_by` refuses to keep


class Request(NamedTuple):
    """A tree, and what its waterfall is built from: all its executions depth first, then its stubs, with none cut.

    `cause_place` has the node ids of the record and the execution that show its root cause, and the call to blame.
    """

    tree: Tree
    members: list[dict[str, Any]]
    cause_place: tuple[int, int, int | None] | None


class Forest:
    def __init__(self, engine: Engine, files: Sequence[str]) -> None:
        self._engine = engine
        self._files = files

    def count(self) -> int:
        """Of the listed trees."""
        return int(self._engine.tuples("trees/count")[0][0])

    def summaries(self) -> list[TreeSummary]:
        return [TreeSummary(*row) for row in self._engine.tuples("trees/summaries")]

    def holding(
        self, execution_id: str, application: str | None = None, tenant_id: str | None = None, *, whole: bool = False
    ) -> Tree | None:
        """The tree of the oldest execution with that id. One that calls nobody and was not called stands alone."""
        found = self._engine.tuples(
            "trees/find_execution", execution_id=execution_id, application=application, tenant_id=tenant_id
        )
        if not found:
            return None
        record_id, root_id, _ = found[0]
        return self.with_roots([record_id if root_id is None else root_id], whole=whole)[0]

    def ids_starting(self, start: str, application: str | None, tenant_id: str | None, most: int) -> list[str]:
        """In order, so `start` itself comes first if it is an id."""
        owner = {"application": application, "tenant_id": tenant_id}
        return [each for (each,) in self._engine.tuples("trees/ids_starting", start=start, most=most, **owner)]

    def with_roots(self, root_ids: Sequence[int], *, whole: bool = False) -> list[Tree]:
        """The trees whose roots have these node ids, in that order. A request that is in no tree stands alone."""
        return [each.tree for each in self.requests(root_ids, whole=whole)]

    def requests(self, root_ids: Sequence[int], *, whole: bool = False) -> list[Request]:
        """The same trees as `with_roots` gives, each with its rows."""
        if not root_ids:
            return []
        wanted = json.dumps(root_ids)
        rows: dict[int, list[dict[str, Any]]] = {root: [] for root in root_ids}
        children = {}
        for row in self._engine.dicts("trees/rows", root_ids=wanted):
            rows[row["root_id"]].append(row)
            if row["is_child"]:
                children[row["node_id"]] = row
                row.update(started_at=None, ended_at=None)
        for row in self._engine.dicts("trees/child_times", node_ids=json.dumps(list(children))) if children else ():
            children[row["node_id"]].update(row)
        if lone := [root for root in rows if not rows[root]]:
            rows |= {
                row["node_id"]: [row] for row in self._engine.dicts("trees/lone_executions", node_ids=json.dumps(lone))
            }
        callers = {root: Caller(*caller) for root, *caller in self._engine.tuples("trees/origins", root_ids=wanted)}
        totals = {root: RequestTotals(*sums) for root, *sums in self._engine.tuples("trees/totals", root_ids=wanted)}
        mark_unpriced(self._engine, rows)
        causes, times = mark_causes(self._engine, rows), mark_critical_path(self._engine, rows)
        trees = {root: assemble(rows[root], self._files, callers.get(root), whole=whole) for root in rows}
        return [
            Request(
                replace(trees[root], **causes.get(root, {}), time=times.get(root), totals=totals[root]),
                rows[root],
                rows[root][0].get("cause_place"),
            )
            for root in root_ids
        ]

    def preferred(self, most: int | None, first: Sequence[int] = ()) -> dict[int, Tree]:
        """The trees of `preferred_roots`, by root."""
        roots = self.preferred_roots(most, first)
        return dict(zip(roots, self.with_roots(roots), strict=True))

    def lone_roots(self, most: int | None) -> tuple[list[int], int]:
        """Of the requests that are in no listed tree, up to that many to show, and how many there are.

        Up to half of them are failed ones, and the rest are the slowest and the costliest in turn.
        """
        most = _MOST_LONE if most is None else min(most, _MOST_LONE)
        ((count, failed, slowest, costliest),) = self._engine.tuples("trees/lone_requests", most=most)
        in_turn = chain.from_iterable(zip(slowest, costliest, strict=True))
        return list(dict.fromkeys([*failed[: (most + 1) // 2], *in_turn]))[:most], count

    def preferred_roots(self, most: int | None, first: Sequence[int] = ()) -> list[int]:
        """The requests in `first`, then listed trees up to that many in all, or all of them.

        Failed ones are preferred, and there is one on every edge if that many allow.
        """
        count = self.count()
        most = count + len(first) if most is None else most
        room = most - len(first)
        chosen = _covering(self._engine.tuples("trees/by_edges"), room) if 0 < room < count else {}
        roots = {*first, *chosen}
        for root, preference in self._engine.tuples("trees/preferred", most=min(most, count)) if room > 0 else ():
            if len(roots) < most:
                roots.add(root)
                chosen[root] = preference
        return list(dict.fromkeys([*first, *sorted(chosen, key=chosen.__getitem__)]))


def _covering(candidates: Sequence[tuple[int, int, list[int]]], most: int) -> dict[int, int]:
    """The preference of each root chosen. The preferred trees cover the edges if they can; else the widest do."""
    chosen: dict[int, int] = {}
    covered: set[int] = set()
    for root, preference, edges in candidates:
        if not covered.issuperset(edges):
            covered.update(edges)
            chosen[root] = preference
    if len(chosen) <= most:
        return chosen
    chosen, uncovered = {}, covered
    while uncovered and len(chosen) < most:
        root, preference, edges = max(candidates, key=lambda each: len(uncovered.intersection(each[2])))
        chosen[root] = preference
        uncovered.difference_update(edges)
    return chosen
