"""The page: one file that makes no request, and the same bytes for the same inputs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from meshhub.analysis.candidates import reasons_against
from meshhub.common import limits
from meshhub.common.errors import UsageError
from meshhub.common.text import format_bytes
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence
from meshhub.report.attention import Item, needs_attention
from meshhub.report.contracts import contracts_of
from meshhub.report.html.applications import applications_of
from meshhub.report.html.days import Calendar
from meshhub.report.html.drift import findings_of
from meshhub.report.html.examples import Room, drawn_requests
from meshhub.report.html.history import History, histories_of
from meshhub.report.html.map.arrows import arrows_of
from meshhub.report.html.map.drawing import draw
from meshhub.report.html.map.neighbours import neighbours_of
from meshhub.report.html.rendering import encoded, render
from meshhub.report.html.spend import accounts_of
from meshhub.report.incidents import incidents_of
from meshhub.report.links import Links, cause_anchor
from meshhub.report.standing import LEVELS, standings_of
from meshhub.report.text.summary import workflow_count

_PIECES_AT_ONCE = 500
_ROOMY_VIEWS = 24
_Thing = TypeVar("_Thing")


def static_page(dataset: Dataset, trees: int | None, *, most_rows: int | None = None, messages: bool = False) -> bytes:
    """Draws at most that many trees, or all. It stops as soon as it is too large."""
    pieces = page_pieces(dataset, Links(), trees, most_rows, messages=messages)
    page = bytearray()
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        page += encoded("".join(batch))
        if len(page) > limits.REPORT_BYTES:
            advice = "draw fewer trees with --trees, read fewer files, or use meshhub ui"
            message = f"the page would be over {format_bytes(limits.REPORT_BYTES)}, so nothing was written: {advice}"
            raise UsageError("hub.report-too-large", message)
    return bytes(page)


def frame_of(dataset: Dataset, *, messages: bool = True) -> dict[str, Any]:
    """What every page needs. A view that these inputs cannot fill is left out. `messages` shows those of errors."""
    has_records = bool(dataset.records or dataset.edges)
    views = {
        "overview": ("Overview", True),
        "causes": ("Causes", has_records),
        "changes": ("Changes", has_records),
        "applications": ("Applications", dataset.applications),
        "edges": ("Calls", has_records),
        "contracts": ("Contracts", dataset.whole.snapshots or dataset.federation.unstable_reach),
        "trees": ("Trees", has_records),
        "spend": ("Spend", has_records),
        "radar": ("Radar", dataset.radar),
    }
    return {
        "hub": dataset,
        "viewed": set(dataset.applications),
        "views": {place: name for place, (name, is_filled) in views.items() if is_filled},
        "messages": messages,
        "has_spend": bool(dataset.spend.total_usd or dataset.spend.unpriced_calls),
    }


def page_pieces(
    dataset: Dataset, links: Links, trees: int | None, most_rows: int | None, *, messages: bool = True
) -> Iterator[str]:
    attention, contracts, incidents = needs_attention(dataset), contracts_of(dataset), incidents_of(dataset)
    share = 1 if len(dataset.applications) <= _ROOMY_VIEWS else 2  # the views of many applications need the room
    room = Room(trees, most_rows and most_rows // share, most_rows and limits.PAGE_DETAIL_ROWS // share)
    # First, while other queries run beside it.
    drawn = drawn_requests(dataset, attention, incidents, room, is_served=bool(links.token), messages=messages)
    applications, standings = applications_of(dataset), standings_of(dataset.whole)
    arrows = arrows_of(dataset.edges, contracts)
    boxes = sorted({*applications, *(end for arrow in arrows for end in (arrow.caller, arrow.receiver))})
    calendar = Calendar((each.day for own in dataset.whole.days.values() for each in own), len(dataset.days))
    # Many applications share the room of a few dozen, so that the page stays small.
    own_rows = min(max(limits.PAGE_OWN_ROWS * _ROOMY_VIEWS // (len(applications) or 1), 3), limits.PAGE_OWN_ROWS)
    causes = listed_causes(dataset, attention)
    return render(
        "page.html",
        links,
        **frame_of(dataset, messages=messages),
        applications=applications,
        standings=standings,
        worst_first=sorted(applications.values(), key=lambda each: LEVELS.index(standings[each.name].level)),
        own_rows=own_rows,
        workflows=workflow_count(dataset),
        attention=attention,
        causes=causes,
        listed_causes=causes,
        incidents={each.anchor: each for each in incidents},
        contracts=contracts,
        drift=list(findings_of(dataset.drift)),
        drawings=draw({name: standings[name].reasons[0] for name in boxes}, arrows),
        numbers={name: number for number, name in enumerate(boxes)},
        neighbours=neighbours_of(applications, arrows),
        drawn=drawn,
        calendar=calendar,
        in_all=History(calendar, [day for own in dataset.days.values() for day in own]),
        histories=histories_of(dataset.whole, calendar),
        unpriced_calls={row.application: row.unpriced_calls for row in dataset.ledger.by_application},
        accounts=accounts_of(dataset, calendar),
        reasons_against=lambda row: list(reasons_against(row, dataset.suites)),
        items_of=_by_application(attention, lambda each: each.applications),
        causes_of=_by_application(causes.items(), lambda each: [each[1].cause.application, *each[1].victims]),
        incidents_of=_by_application(incidents, lambda each: each.applications),
        contracts_of=_by_application(contracts, lambda each: [each.edge.from_, each.edge.to]),
        steps_of=_by_application(dataset.radar, lambda each: [each.application]),
    )


def listed_causes(dataset: Dataset, attention: Iterable[Item]) -> dict[str, CauseEvidence]:
    """By anchor: those that failed most requests, and any other that the top of the page leads to."""
    told = {each.evidence for item in attention for each in (item, *item.effects)}
    anchors = (cause_anchor(each) for each in dataset.causes)
    ranked = enumerate(zip(anchors, dataset.cause_evidence, strict=True))
    return {place: each for rank, (place, each) in ranked if rank < limits.PAGE_CAUSES or place in told}


def _by_application(things: Iterable[_Thing], touched: Callable[[_Thing], Iterable[str]]) -> dict[str, list[_Thing]]:
    found: defaultdict[str, list[_Thing]] = defaultdict(list)
    for thing in things:
        for name in set(touched(thing)):
            found[name].append(thing)
    return found
