"""The trees that the page draws: an example for everything that it reports, then the failed, slowest and costliest."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from meshhub.dataset import Dataset
from meshhub.report.attention import Item
from meshhub.report.html.waterfall import Waterfall, waterfall_of
from meshhub.report.incidents import Incident
from meshhub.report.links import cause_anchor

_TREES_AN_APPLICATION = 5


class Drawn(NamedTuple):
    """`by_evidence` has an example's anchor for that of a cause, a change or a contract. `left_out` counts trees."""

    waterfalls: list[Waterfall]
    left_out: int
    by_evidence: Mapping[str, str]
    by_edge: Mapping[tuple[str, str], str]
    by_application: Mapping[str, list[Waterfall]]


def drawn_trees(
    dataset: Dataset, items: Sequence[Item], incidents: Sequence[Incident], most: int | None, most_rows: int | None
) -> Drawn:
    """With `most_rows`, fewer trees are drawn if they are so large that the page would be slow to open."""
    told = _in_changes(dataset, incidents)
    reported = [each for item in items for each in (item, *item.effects)]
    told |= {each.evidence: each.examples[0].request_id for each in reported if each.examples}
    urgent = [told[each.evidence] for each in reported if each.evidence in told]
    wanted = {cause_anchor(each.cause): each.examples[0].request_id for each in dataset.cause_evidence if each.examples}
    while True:
        # The lesser causes get at most half of the trees, which leaves room for one on every edge.
        first = list(dict.fromkeys([*urgent, *list((told | wanted).values())[: None if most is None else most // 2]]))
        trees = dataset.forest.preferred(most, first[:most])
        falls = {root: waterfall_of(tree) for root, tree in trees.items()}
        rows = sum(len(each.rows) for each in falls.values())
        if most_rows is None or rows <= most_rows or len(falls) < 2:
            break
        most = max(len(falls) * most_rows // rows, 1)
    waterfalls = list(falls.values())
    by_evidence = {evidence: falls[root].anchor for evidence, root in (wanted | told).items() if root in falls}
    left_out = dataset.forest.count() - sum(each.is_listed for each in waterfalls)
    return Drawn(waterfalls, left_out, by_evidence, _by_edge(waterfalls), _by_application(waterfalls))


def _in_changes(dataset: Dataset, incidents: Sequence[Incident]) -> dict[str, int]:
    """A request that shows each change for the worse."""
    asked = [
        {"anchor": each.anchor, "application": first.application, "figure": first.figure}
        | {"since": first.at, "until": first.ended_at, "value": first.after.value}
        for each in incidents
        if (first := each.first).is_worse
    ]
    found = dict(dataset.engine.tuples("page/change_examples", changes=json.dumps(asked))) if asked else {}
    return {each.anchor: found[each.anchor] for each in incidents if each.anchor in found}


def _by_edge(waterfalls: Iterable[Waterfall]) -> dict[tuple[str, str], str]:
    """One in which that call failed, if there is any."""
    shown: dict[tuple[str, str], str] = {}
    failed: dict[tuple[str, str], str] = {}
    for each in waterfalls:
        if each.tree.called_by:
            shown.setdefault((each.tree.called_by.application, each.tree.root.application), each.anchor)
        for row in each.rows:
            if row.caller is not None:
                (failed if row.is_failed else shown).setdefault((row.caller, row.node.application), each.anchor)
    return shown | failed


def _by_application(waterfalls: Iterable[Waterfall]) -> dict[str, list[Waterfall]]:
    found: defaultdict[str, list[Waterfall]] = defaultdict(list)
    for each in waterfalls:
        for name in each.tree.applications:
            if len(found[name]) < _TREES_AN_APPLICATION:
                found[name].append(each)
    return dict(found)
