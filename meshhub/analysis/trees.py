"""Looks up execution trees. SQL places every execution in its tree, and only those that are asked for are built."""

import json
from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from meshhub.analysis.tree_assembly import assemble, mark_causes, mark_critical_path, mark_unpriced
from meshhub.common.times import to_epoch_us
from meshhub.engine.engine import Engine
from meshhub.model.trees import Caller, RequestTotals, Tree, TreeSummary

_MOST_LONE = 100_000  # more than a page has room for, and fewer than `max_by` refuses to keep


class Request(NamedTuple):
    """A tree, with the rows that its waterfall is built from: all its executions depth first, and then its stubs.

    `cause_place` locates the root cause: the node ids of its record and its execution, and the position of the call to
    blame.
    """

    tree: Tree
    members: list[dict[str, Any]]
    cause_place: tuple[int, int, int | None] | None

    @property
    def durations_ms(self) -> dict[tuple[str, str, str], int]:
        """The duration of each execution that has ended, by application, tenant and execution id.

        Both ends are rounded to a millisecond, as in SQL and on the page. The tree's own times are truncated instead,
        so their difference can be 1 ms off.
        """
        return {
            (row["application"], row["tenant_id"], row["execution_id"]): _ms(row["ended_at"]) - _ms(row["started_at"])
            for row in self.members
            if row["started_at"] and row["ended_at"]
        }


def _ms(moment: datetime) -> int:
    return (to_epoch_us(moment) + 500) // 1000


class Forest:
    """The trees of a hub. A tree is "listed" if it crosses applications, and any other request is "lone"."""

    def __init__(self, engine: Engine, files: Sequence[str], *, has_spans: bool) -> None:
        self._engine = engine
        self._files, self._has_spans = files, has_spans

    def count(self) -> int:
        """The number of listed trees."""
        return int(self._engine.tuples("trees/count")[0][0])

    def summaries(self) -> list[TreeSummary]:
        return [TreeSummary(*row) for row in self._engine.tuples("trees/summaries")]

    def holding(
        self, execution_id: str, application: str | None = None, tenant_id: str | None = None, *, whole: bool = False
    ) -> Tree | None:
        """The tree that holds the oldest execution with this id. With `whole`, a large tree is not truncated."""
        request = self.request_holding(execution_id, application, tenant_id, whole=whole)
        return request.tree if request else None

    def request_holding(
        self, execution_id: str, application: str | None = None, tenant_id: str | None = None, *, whole: bool = False
    ) -> Request | None:
        """The same tree as `holding` gives, with its rows."""
        found = self._engine.tuples(
            "trees/find_execution", execution_id=execution_id, application=application, tenant_id=tenant_id
        )
        if not found:
            return None
        record_id, root_id, _ = found[0]
        return self.requests([record_id if root_id is None else root_id], whole=whole)[0]

    def ids_starting(self, start: str, application: str | None, tenant_id: str | None, most: int) -> list[str]:
        """Up to `most` execution ids that begin with `start`, sorted, so an exact match comes first."""
        owner = {"application": application, "tenant_id": tenant_id}
        return [each for (each,) in self._engine.tuples("trees/ids_starting", start=start, most=most, **owner)]

    def with_roots(self, root_ids: Sequence[int], *, whole: bool = False) -> list[Tree]:
        """The trees whose roots have these node ids, in that order. A lone request gives a tree of its own."""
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
        causes = mark_causes(self._engine, rows)
        times = mark_critical_path(self._engine, rows, has_spans=self._has_spans)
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
        """Returns up to `most` lone requests to show, and the number of all lone requests.

        Up to half of those shown are failed ones. The rest alternate between the slowest and the costliest.
        """
        most = _MOST_LONE if most is None else min(most, _MOST_LONE)
        ((count,),) = self._engine.tuples("trees/lone_count")
        if not (most and count):
            return [], count
        ((failed, slowest, costliest),) = self._engine.tuples("trees/lone_requests", most=most)
        in_turn = chain.from_iterable(zip(slowest, costliest, strict=True))
        return list(dict.fromkeys([*failed[: (most + 1) // 2], *in_turn]))[:most], count

    def preferred_roots(self, most: int | None, first: Sequence[int] = ()) -> list[int]:
        """The roots in `first`, then those of listed trees, up to `most` in all (`None` for no limit).

        Failed trees are preferred. If there is room, every edge between applications gets a tree that shows it.
        """
        count = self.count()
        most = count + len(first) if most is None else most
        room = most - len(first)
        candidates = self._engine.tuples("trees/preferred", most=min(most, count)) if room > 0 and count else []
        chosen = _covering(candidates, room) if room < count else {}
        roots = {*first, *chosen}
        for root, preference, _ in candidates:
            if len(roots) < most:
                roots.add(root)
                chosen[root] = preference
        return list(dict.fromkeys([*first, *sorted(chosen, key=chosen.__getitem__)]))


def _covering(candidates: Sequence[tuple[int, int, list[int]]], most: int) -> dict[int, int]:
    """Chooses up to `most` trees that together show every edge, and returns the preference of each by its root.

    If the preferred trees would be too many, those that show the most edges are taken instead.
    """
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
