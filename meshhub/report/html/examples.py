"""Chooses the requests that the page draws: an example of each finding, then the failed, slowest and costliest."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from meshhub.analysis.trees import Request
from meshhub.analysis.waterfall import waterfalls_of
from meshhub.common import limits
from meshhub.dataset import Dataset
from meshhub.report.attention import Item
from meshhub.report.html.waterfall import Drawing, is_failed_call
from meshhub.report.incidents import Incident
from meshhub.report.links import cause_anchor

_LONE_BESIDE_TREES = 25  # requests that stayed in one application, on a page that also has trees


class Room(NamedTuple):
    """The limits on what is drawn: requests, their executions, and their steps and spans. `None` is no limit."""

    requests: int | None
    executions: int | None
    details: int | None


class Drawn(NamedTuple):
    """The drawn requests. `by_evidence` maps the anchor of a cause, a change or a contract to that of its example.

    `left_out` counts the undrawn requests that cross applications, and `lone_left_out` those that stay in one.
    """

    waterfalls: list[Drawing]
    left_out: int
    lone_left_out: int
    by_evidence: Mapping[str, str]
    by_edge: Mapping[tuple[str, str], str]
    by_application: Mapping[str, list[Drawing]]


def drawings_of(
    dataset: Dataset, requests: Sequence[Request], most_rows: int | None, *, is_served: bool, messages: bool = False
) -> list[Drawing]:
    """Lays out the waterfalls. Only a static page with `messages` embeds attributes: a server reads them on demand."""
    options = {"has_spans": bool(dataset.formats), "with_attributes": messages and not is_served}
    waterfalls = waterfalls_of(dataset.engine, requests, most_rows=most_rows, **options)
    return [Drawing(each, is_served=is_served) for each in waterfalls]


def drawn_requests(
    dataset: Dataset,
    items: Sequence[Item],
    incidents: Sequence[Incident],
    room: Room,
    *,
    is_served: bool,
    messages: bool,
) -> Drawn:
    """Chooses and draws the requests. If they are so large that the page would open slowly, fewer are drawn."""
    told = _in_changes(dataset, incidents)
    reported = [each for item in items for each in (item, *item.effects)]
    told |= {each.evidence: each.examples[0].request_id for each in reported if each.examples}
    urgent = [told[each.evidence] for each in reported if each.evidence in told]
    wanted = {cause_anchor(each.cause): each.examples[0].request_id for each in dataset.cause_evidence if each.examples}
    forest, most = dataset.forest, room.requests
    listed = forest.count()
    is_full = most is not None and listed >= most
    lone, lone_count = forest.lone_roots(0 if is_full else _LONE_BESIDE_TREES if listed else most)
    while True:
        # The lesser causes get at most half of the trees, which leaves room for one on every edge.
        first = list(dict.fromkeys([*urgent, *list((told | wanted).values())[: None if most is None else most // 2]]))
        roots = list(dict.fromkeys([*forest.preferred_roots(most, first[:most]), *lone]))[:most]
        requests = forest.requests(roots)
        rows = sum(min(len(each.members), limits.TREE_NODES) for each in requests)
        if room.executions is None or rows <= room.executions or len(roots) < 2:
            break
        most = max(len(roots) * room.executions // rows, 1)
    drawings = [
        each.cut() for each in drawings_of(dataset, requests, room.details, is_served=is_served, messages=messages)
    ]
    anchors = {root: each.anchor for root, each in zip(roots, drawings, strict=True)}
    lone_drawn = sum(not each.is_listed and dataset.reports_on(each.tree.root.application) for each in drawings)
    listed_drawn = sum(each.is_listed and dataset.reports_on(*_applications(each)) for each in drawings)
    return Drawn(
        drawings,
        listed - listed_drawn,
        lone_count - lone_drawn,
        {evidence: anchors[root] for evidence, root in (wanted | told).items() if root in anchors},
        _by_edge(drawings),
        _by_application(drawings),
    )


def _applications(drawing: Drawing) -> list[str]:
    tree = drawing.tree
    return [*tree.applications, tree.called_by.application] if tree.called_by else tree.applications


def _in_changes(dataset: Dataset, incidents: Sequence[Incident]) -> dict[str, int]:
    """A request that shows each change for the worse."""
    asked = [
        {"anchor": each.anchor, "application": first.application, "figure": first.figure}
        | {"since": first.at, "until": first.ended_at, "value": first.after.value}
        for each in incidents
        if (first := each.first).is_worse and first.figure != "dependencyFailureRate"  # no execution need show that
    ]
    found = dict(dataset.engine.tuples("page/change_examples", changes=json.dumps(asked))) if asked else {}
    return {each.anchor: found[each.anchor] for each in incidents if each.anchor in found}


def _by_edge(drawings: Iterable[Drawing]) -> dict[tuple[str, str], str]:
    """The anchor of an example request for each edge, preferably one in which that call failed."""
    shown: dict[tuple[str, str], str] = {}
    failed: dict[tuple[str, str], str] = {}
    for each in drawings:
        if each.tree.called_by:
            shown.setdefault((each.tree.called_by.application, each.tree.root.application), each.anchor)
        for caller, row in each.calls:
            (failed if is_failed_call(row) else shown).setdefault((caller, row.execution.application), each.anchor)
    return shown | failed


def _by_application(drawings: Iterable[Drawing]) -> dict[str, list[Drawing]]:
    found: defaultdict[str, list[Drawing]] = defaultdict(list)
    for each in drawings:
        for name in each.tree.applications:
            found[name].append(each)
    return dict(found)
