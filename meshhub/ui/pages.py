"""The routes that answer with a page."""

from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from meshhub.report.html.page import frame_of
from meshhub.report.html.rendering import encoded, render
from meshhub.report.html.waterfall import waterfall_of
from meshhub.ui.execution import detail_of, locate
from meshhub.ui.paging import paging_of
from meshhub.ui.search import search
from meshhub.ui.watching import State

_ORDERS = {"oldest": "Oldest first", "newest": "Newest first", "spend": "Costliest first", "duration": "Slowest first"}
_TREES_A_PAGE = 50


def _page(state: State, template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(encoded("".join(render(template, state.links, **frame_of(state.dataset), **values))), status)


def home(state: State, _: Request) -> Response:
    return HTMLResponse(state.page)


def records(state: State, request: Request) -> Response:
    found = search(state.dataset, request.query_params)
    return _page(state, "records.html", found=found, choices=state.choices, orders=_ORDERS)


def trees(state: State, request: Request) -> Response:
    paging, dataset = paging_of(request.query_params), state.dataset
    paging = paging._replace(limit=min(paging.limit, _TREES_A_PAGE))
    sort = request.query_params.get("sort") or "oldest"
    roots = [root for (root,) in dataset.engine.tuples("ui/trees", sort=sort, most=paging.limit, skipped=paging.offset)]
    return _page(
        state,
        "trees.html",
        waterfalls=[waterfall_of(tree) for tree in dataset.forest.with_roots(roots)],
        total=dataset.forest.count(),
        paging=paging,
        sort=sort,
        orders=_ORDERS | {"failed": "Failed first"},
    )


def execution(state: State, request: Request) -> Response:
    execution_id = request.query_params.get("id", "")
    located = locate(state.dataset, execution_id, request.query_params)
    if located is None:
        return _page(state, "missing.html", 404, execution_id=execution_id)
    record = located.record
    tree = state.dataset.forest.holding(execution_id, record.application, record.tenant_id)
    is_alone = tree is None or not (tree.called_by or tree.executions + tree.stubs > 1)
    fall = None if tree is None or is_alone else waterfall_of(tree)
    return _page(state, "execution.html", asked=execution_id, located=located, detail=detail_of(located), fall=fall)
