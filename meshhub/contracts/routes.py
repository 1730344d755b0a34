"""Assigns the calls between applications to contracts, since a record does not name the contract of a call.

A contract's `usedBy` lists only the tools of agents, in the workflows that its snapshot knows. So a call to the
producer also belongs to the contract if a listed tool made it in another workflow, or if an action made it through the
contract's client.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from meshhub.common.times import format_time
from meshhub.engine.engine import Engine
from meshhub.model.drift import Route
from meshhub.model.federation import DeclaredEdge

_Key = tuple[str, str, str, str]


class UnassignedRoute(NamedTuple):
    """Calls from one workflow's tool that fit no contract. `is_foreign` says that all went to a third party."""

    route: Route
    unreceived_calls: int
    is_foreign: bool


def _is_listed(route: Route, edge: DeclaredEdge) -> bool:
    """Whether `usedBy` lists the route. If only the receiver saw the call, the workflow alone has to match."""
    return any(use.workflow == route.workflow and route.tool in (use.tool, None) for use in edge.used_by)


def _is_named(route: Route, edge: DeclaredEdge) -> bool:
    return route.tool == edge.contract or any(use.tool == route.tool for use in edge.used_by)


def _is_for_actions(_: Route, edge: DeclaredEdge) -> bool:
    return not edge.used_by


# The most certain rule comes first. The first rule that matches any contract decides.
_RULES: tuple[Callable[[Route, DeclaredEdge], bool], ...] = (_is_listed, _is_named, _is_for_actions)


class ContractRoutes:
    def __init__(self, edges: Iterable[DeclaredEdge], engine: Engine) -> None:
        self.without_contract: list[UnassignedRoute] = []
        self._seen: set[_Key] = set()
        self._in_doubt: set[_Key] = set()
        self._unlisted: defaultdict[_Key, list[Route]] = defaultdict(list)
        between: defaultdict[tuple[str, str], list[DeclaredEdge]] = defaultdict(list)
        for edge in edges:
            between[edge.from_, edge.to].append(edge)
        for row in engine.dicts("drift/call_routes"):
            about = row.pop("unreceived_calls"), row.pop("is_foreign")
            route = Route(last_seen_at=format_time(row.pop("last_seen_at")), **row)
            if not self._assign(route, between[route.from_, route.to]):
                self.without_contract.append(UnassignedRoute(route, *about))

    def _assign(self, route: Route, edges: list[DeclaredEdge]) -> bool:
        for rule in _RULES:
            if owners := {_key(edge) for edge in edges if rule(route, edge)}:
                self._seen |= owners
                if rule is _is_for_actions and len(owners) > 1:
                    self._in_doubt |= owners
                elif rule is not _is_listed:
                    for owner in owners:
                        self._unlisted[owner].append(route)
                return True
        return False

    def is_seen(self, edge: DeclaredEdge) -> bool:
        """Whether a caller's or a receiver's record shows a call that is, or may be, this contract's."""
        return _key(edge) in self._seen

    def is_in_doubt(self, edge: DeclaredEdge) -> bool:
        """Whether some calls could belong to either this contract or another."""
        return _key(edge) in self._in_doubt

    def unlisted(self, edge: DeclaredEdge) -> list[Route]:
        """This contract's routes that its `usedBy` does not list."""
        return self._unlisted.get(_key(edge), [])


def _key(edge: DeclaredEdge) -> _Key:
    return edge.from_, edge.to, edge.kind, edge.contract
