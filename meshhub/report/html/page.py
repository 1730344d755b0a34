"""The page: one file that makes no request, and the same bytes for the same inputs."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from meshhub.common import limits
from meshhub.common.errors import UsageError
from meshhub.common.text import format_bytes
from meshhub.dataset import Dataset
from meshhub.report.attention import FAILING_SHARE, contracts_of, needs_attention
from meshhub.report.html.applications import applications_of, standing_of
from meshhub.report.html.axis import Axis, span_of
from meshhub.report.html.drift import findings_of
from meshhub.report.html.map.arrows import arrows_of
from meshhub.report.html.map.drawing import draw
from meshhub.report.html.rendering import encoded, render
from meshhub.report.html.spend import spend_of
from meshhub.report.html.waterfall import Waterfall, waterfall_of
from meshhub.report.links import Links
from meshhub.report.text.summary import workflow_count

_PIECES_AT_ONCE = 500
_LISTED_FILES = 1000


def static_page(dataset: Dataset, trees: int | None, *, most_rows: int | None = None) -> bytes:
    """Draws at most that many trees, or all. It stops as soon as it is too large."""
    pieces = page_pieces(dataset, Links(), trees, most_rows)
    page = bytearray()
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        page += encoded("".join(batch))
        if len(page) > limits.REPORT_BYTES:
            advice = "draw fewer trees with --trees, read fewer files, or use meshhub ui"
            message = f"the page would be over {format_bytes(limits.REPORT_BYTES)}, so nothing was written: {advice}"
            raise UsageError("hub.report-too-large", message)
    return bytes(page)


def frame_of(dataset: Dataset) -> dict[str, Any]:
    """What every page needs: the hub, whose window and warnings it states, and each application's number."""
    return {"hub": dataset, "numbers": {name: number for number, name in enumerate(dataset.applications)}}


def page_pieces(dataset: Dataset, links: Links, trees: int | None, most_rows: int | None) -> Iterator[str]:
    applications = applications_of(dataset)
    waterfalls = _waterfalls(dataset, trees, most_rows)
    records = dataset.records
    periods = {name: span_of(own.first_started_at, own.last_started_at) for name, own in records.items()}
    return render(
        "page.html",
        links,
        **frame_of(dataset),
        applications=applications,
        standings={name: standing_of(each) for name, each in applications.items()},
        attention=needs_attention(dataset),
        failing_share=FAILING_SHARE,
        workflows=workflow_count(dataset),
        periods=periods,
        period_axis=Axis(periods.values()),
        drawing=draw(dataset.applications, arrows_of(dataset)),
        contracts=contracts_of(dataset),
        unchecked={(each.edge.from_, each.edge.contract) for each in dataset.contracts.pairings if not each.is_checked},
        drift=list(findings_of(dataset.drift)),
        listed_files=_LISTED_FILES,
        waterfalls=waterfalls,
        tree_count=dataset.forest.count(),
        examples=_examples(waterfalls),
        spend=spend_of(dataset),
    )


def _waterfalls(dataset: Dataset, trees: int | None, most_rows: int | None) -> list[Waterfall]:
    """With `most_rows`, fewer trees are drawn if they are so large that the page would be refused."""
    waterfalls = [waterfall_of(tree) for tree in dataset.forest.preferred(trees)]
    rows = sum(len(each.rows) for each in waterfalls)
    if most_rows is not None and rows > most_rows and len(waterfalls) > 1:
        return _waterfalls(dataset, max(len(waterfalls) * most_rows // rows, 1), most_rows)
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
