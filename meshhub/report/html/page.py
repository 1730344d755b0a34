"""The page: one file that makes no request, and the same bytes for the same inputs."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from meshhub import limits
from meshhub.errors import UsageError
from meshhub.hub import Hub
from meshhub.report.applications import applications_of, standing_of
from meshhub.report.attention import FAILING_SHARE, contracts_of, needs_attention
from meshhub.report.axis import Axis, span_of
from meshhub.report.drift import findings_of
from meshhub.report.links import Links
from meshhub.report.map.arrows import arrows_of
from meshhub.report.map.drawing import draw
from meshhub.report.rendering import encoded, render
from meshhub.report.spend import spend_of
from meshhub.report.terminal import workflow_count
from meshhub.report.waterfall import Waterfall, waterfall_of
from meshhub.text import format_bytes

_PIECES_AT_ONCE = 500
_LISTED_FILES = 1000


def static_page(hub: Hub, trees: int | None, *, most_rows: int | None = None) -> bytes:
    """Draws at most that many trees, or all. It stops as soon as it is too large."""
    pieces = page_pieces(hub, Links(), trees, most_rows)
    page = bytearray()
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        page += encoded("".join(batch))
        if len(page) > limits.REPORT_BYTES:
            advice = "draw fewer trees with --trees, read fewer files, or use meshhub ui"
            message = f"the page would be over {format_bytes(limits.REPORT_BYTES)}, so nothing was written: {advice}"
            raise UsageError("hub.report-too-large", message)
    return bytes(page)


def frame_of(hub: Hub) -> dict[str, Any]:
    """What every page needs: the hub, whose window and warnings it states, and each application's number."""
    return {"hub": hub, "numbers": {name: number for number, name in enumerate(hub.applications)}}


def page_pieces(hub: Hub, links: Links, trees: int | None, most_rows: int | None) -> Iterator[str]:
    applications = applications_of(hub)
    waterfalls = _waterfalls(hub, trees, most_rows)
    records = hub.core.records
    periods = {name: span_of(own.first_started_at, own.last_started_at) for name, own in records.items()}
    return render(
        "page.html",
        links,
        **frame_of(hub),
        applications=applications,
        standings={name: standing_of(each) for name, each in applications.items()},
        attention=needs_attention(hub),
        failing_share=FAILING_SHARE,
        workflows=workflow_count(hub),
        periods=periods,
        period_axis=Axis(periods.values()),
        drawing=draw(hub.applications, arrows_of(hub)),
        contracts=contracts_of(hub),
        unchecked={
            (each.edge.from_, each.edge.contract) for each in hub.core.contracts.pairings if not each.is_checked
        },
        drift=list(findings_of(hub.drift)),
        listed_files=_LISTED_FILES,
        waterfalls=waterfalls,
        tree_count=hub.core.trees.count(),
        examples=_examples(waterfalls),
        spend=spend_of(hub),
    )


def _waterfalls(hub: Hub, trees: int | None, most_rows: int | None) -> list[Waterfall]:
    """With `most_rows`, fewer trees are drawn if they are so large that the page would be refused."""
    waterfalls = [waterfall_of(tree) for tree in hub.core.trees.preferred(trees)]
    rows = sum(len(each.rows) for each in waterfalls)
    if most_rows is not None and rows > most_rows and len(waterfalls) > 1:
        return _waterfalls(hub, max(len(waterfalls) * most_rows // rows, 1), most_rows)
    return waterfalls


def _examples(waterfalls: list[Waterfall]) -> dict[tuple[str, str], str]:
    """The anchor of a drawn tree for each edge: one in which that call failed, if there is any."""
    shown: dict[tuple[str, str], str] = {}
    failed: dict[tuple[str, str], str] = {}
    for each in waterfalls:
        if each.tree.called_by:
            shown.setdefault((each.tree.called_by.application, each.tree.root.application), each.anchor)
        for row in each.rows:
            if row.caller is not None:
                (failed if row.is_failed else shown).setdefault((row.caller, row.node.application), each.anchor)
    return shown | failed
