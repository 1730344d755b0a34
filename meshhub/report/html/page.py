"""Builds the page. It is one file that fetches nothing, and the same inputs give the same bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from meshhub.analysis.candidates import reasons_against
from meshhub.common import limits
from meshhub.common.errors import UsageError
from meshhub.common.text import counted, format_bytes
from meshhub.dataset import Dataset
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.registry import BY_KIND
from meshhub.model.causes import CauseEvidence
from meshhub.model.inputs import InputFile
from meshhub.report.attention import Item, needs_attention
from meshhub.report.contracts import contracts_of
from meshhub.report.html.applications import applications_of
from meshhub.report.html.days import Calendar
from meshhub.report.html.drift import findings_of
from meshhub.report.html.examples import Room, drawn_requests
from meshhub.report.html.history import History, histories_of
from meshhub.report.html.map.arrows import Arrow, arrows_of
from meshhub.report.html.map.drawing import draw
from meshhub.report.html.map.neighbours import neighbours_of
from meshhub.report.html.map.roles import entry_points, most_depended_on
from meshhub.report.html.own_lists import OwnLists
from meshhub.report.html.rendering import encoded, render
from meshhub.report.html.spend import accounts_of
from meshhub.report.incidents import incidents_of
from meshhub.report.links import Links, cause_anchor
from meshhub.report.standing import LEVELS, Standing, standings_of
from meshhub.report.text.summary import workflow_count

_PIECES_AT_ONCE = 500
_ROOMY_VIEWS = 24


def static_page(dataset: Dataset, trees: int | None, *, most_rows: int | None = None, messages: bool = False) -> bytes:
    """Renders the page with at most `trees` trees, or all. It raises as soon as the page passes its size limit."""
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
    whole, spend = dataset.whole, dataset.spend
    of_lines = [each for each in dataset.files if each.kind == RECORD_KIND or each.kind in BY_KIND]
    is_of_traces = bool(dataset.formats) and not (whole.snapshots or whole.eval_runs or _has_records(of_lines))
    has_spend = bool(spend.total_usd or spend.unpriced_calls or dataset.model_spend)
    views = {
        "overview": ("Overview", True),
        "causes": ("Causes", dataset.causes),
        "changes": ("Changes", incidents_of(dataset)),
        "applications": ("Applications", dataset.applications),
        "edges": ("Calls", dataset.edges),
        "dependencies": ("Dependencies", dataset.dependencies),
        "contracts": (
            "Contracts",
            whole.snapshots or dataset.federation.unstable_reach or dataset.drift.unlisted_tools,
        ),
        "trees": ("Trees" if dataset.forest.count() else "Requests", dataset.records or dataset.edges),
        "spend": ("Spend", has_spend),
        # Spans often lack their prompts, and then the radar can judge nothing.
        "radar": ("Radar", any(row.repeated_inputs or not is_of_traces for row in dataset.radar)),
    }
    return {
        "hub": dataset,
        "viewed": {name: number for number, name in enumerate(dataset.applications)},
        "views": {place: name for place, (name, is_filled) in views.items() if is_filled},
        "messages": messages,
        "has_spend": has_spend,
        "is_of_traces": is_of_traces,
        "lines_read": sum(each.count for each in of_lines),
    }


def _has_records(files: Iterable[InputFile]) -> bool:
    return any(each.kind == RECORD_KIND and each.count for each in files)


def page_pieces(
    dataset: Dataset, links: Links, trees: int | None, most_rows: int | None, *, messages: bool = True
) -> Iterator[str]:
    attention = needs_attention(dataset, is_public=links.token is None)
    contracts, incidents = contracts_of(dataset), incidents_of(dataset)
    share = 1 if len(dataset.applications) <= _ROOMY_VIEWS else 2  # the views of many applications need the room
    room = Room(trees, most_rows and most_rows // share, most_rows and limits.PAGE_DETAIL_ROWS // share**2)
    # This comes first, so that it runs while the other queries are still running in the background.
    drawn = drawn_requests(dataset, attention, incidents, room, is_served=bool(links.token), messages=messages)
    frame, applications = frame_of(dataset, messages=messages), applications_of(dataset)
    if frame["is_of_traces"]:  # whoever brings only traces has no snapshots to be reminded of
        attention = [each for each in attention if each.evidence != "inputs"]
    standings, causes = standings_of(dataset.whole), listed_causes(dataset, attention, links)
    calendar = Calendar((each.day for own in dataset.whole.days.values() for each in own), len(dataset.days))
    own = OwnLists(dataset, attention, incidents, contracts, is_served=bool(links.token))
    from_outside = {name: each.from_outside for name, each in dataset.whole.entries.items() if each.from_outside}
    return render(
        "page.html",
        links,
        **frame,
        **vars(own),
        **_map_of(dataset, standings, arrows_of(dataset.edges, contracts), from_outside, own, frame["is_of_traces"]),
        applications=applications,
        standings=standings,
        worst_first=sorted(applications.values(), key=lambda each: LEVELS.index(standings[each.name].level)),
        workflows=workflow_count(dataset),
        requests=dataset.request_count,
        entries=from_outside,
        attention=attention,
        causes=causes,
        listed_causes=causes,
        group_of=_cause_groups(attention),
        canaries={each.application: each for each in dataset.canaries if each.explanations},
        incidents={each.anchor: each for each in incidents},
        contracts=contracts,
        drift=list(findings_of(dataset.drift)),
        drawn=drawn,
        calendar=calendar,
        in_all=History(calendar, [day for days in dataset.days.values() for day in days]),
        histories=histories_of(dataset.whole, calendar),
        unpriced_calls={row.application: row.unpriced_calls for row in dataset.ledger.by_application},
        accounts=accounts_of(dataset, calendar),
        reasons_against=lambda row: list(reasons_against(row, dataset.suites)),
    )


def _map_of(
    dataset: Dataset,
    standings: Mapping[str, Standing],
    arrows: Sequence[Arrow],
    from_outside: Mapping[str, int],
    own: OwnLists,
    is_of_traces: bool,
) -> dict[str, Any]:
    """AGBoss users expect a ring, with a box for every application. Traces start on the flow, if there are several."""
    boxes = sorted({*dataset.applications, *(end for arrow in arrows for end in (arrow.caller, arrow.receiver))})
    captions = {name: standings[name].reasons[0] for name in boxes}
    for name in boxes:
        if standings[name].level == "none" and (published := own.published_by[name]):
            interface = published[0].interface
            captions[name] = counted(len(interface.offers), "skill" if interface.card else "tool")
    entries = entry_points({name: from_outside[name] for name in boxes if name in from_outside})
    is_alone = len(boxes) == 1 and not arrows and bool(dataset.records)
    drawings = draw(captions, arrows, list(entries), own.dependencies, prefers_flow=is_of_traces)
    return {
        "is_alone": is_alone,
        "drawings": [] if not boxes or (is_alone and is_of_traces) else drawings,
        "captions": captions,
        "entry_points": entries,
        "depended_on": most_depended_on(arrows),
        "numbers": {name: number for number, name in enumerate(boxes)},
        "neighbours": neighbours_of(dataset.applications, arrows),
    }


def listed_causes(dataset: Dataset, attention: Iterable[Item], links: Links) -> dict[str, CauseEvidence]:
    """The causes that get a row, by anchor: those that failed the most requests, and any that the overview links to."""
    reported = [each for item in attention for each in (item, *item.effects)]
    told = {each.evidence for each in reported} | {cause_anchor(one.cause) for each in reported for one in each.causes}
    most = limits.PAGE_TABLE_ROWS if links.token else limits.PAGE_CAUSES  # a served page need not be small
    anchors = (cause_anchor(each) for each in dataset.causes)
    ranked = enumerate(zip(anchors, dataset.cause_evidence, strict=True))
    return {place: each for rank, (place, each) in ranked if rank < most or place in told}


def _cause_groups(attention: Iterable[Item]) -> dict[str, str]:
    """Maps the anchor of each cause that an item groups with others to the anchor of that group."""
    sums = [each.causes for item in attention for each in (item, *item.effects) if len(each.causes) > 1]
    return {cause_anchor(each.cause): f"with-{cause_anchor(causes[0].cause)}" for causes in sums for each in causes}
