"""The routes that answer with a page."""

from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from meshhub.common.errors import InputError, MeshhubError
from meshhub.model.trees import Tree
from meshhub.report.html.page import frame_of
from meshhub.report.html.rendering import encoded, render
from meshhub.report.html.waterfall import waterfall_of
from meshhub.report.links import Links
from meshhub.ui.calls import find_calls, unmatched_calls
from meshhub.ui.execution import detail_of, locate
from meshhub.ui.paging import paging_of
from meshhub.ui.periods import BadTimeError
from meshhub.ui.search import Found, Record, filters_of, search
from meshhub.ui.watching import State

_ORDERS = {"oldest": "Oldest first", "newest": "Newest first", "spend": "Costliest first", "duration": "Slowest first"}
_TREES_A_PAGE = 50
_MENTIONS = 200


def _page(state: State, template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(encoded("".join(render(template, state.links, **frame_of(state.dataset), **values))), status)


def home(state: State, _: Request) -> Response:
    return HTMLResponse(state.page)


def records(state: State, request: Request) -> Response:
    parameters, problem = request.query_params, None
    try:
        found = search(state.dataset, parameters)
    except BadTimeError as error:
        found, problem = Found(filters_of(parameters), {}, paging_of(parameters), 0, [], []), str(error)
    is_absent = "q" in found.filters and not found.total and bool(_mentions(state, found.filters["q"]))
    values = {"found": found, "problem": problem, "is_absent": is_absent, "choices": state.choices, "orders": _ORDERS}
    return _page(state, "records.html", 400 if problem else 200, **values)


def calls(state: State, request: Request) -> Response:
    return _page(state, "calls.html", found=find_calls(state.dataset, request.query_params))


def trees(state: State, request: Request) -> Response:
    paging, dataset = paging_of(request.query_params), state.dataset
    paging = paging._replace(limit=min(paging.limit, _TREES_A_PAGE))
    sort = request.query_params.get("sort") or "oldest"
    roots = [root for (root,) in dataset.engine.tuples("ui/trees", sort=sort, most=paging.limit, skipped=paging.offset)]
    return _page(
        state,
        "all_trees.html",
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
        return _absent(state, execution_id.strip(), request.query_params.get("application") or None)
    record = located.record
    tree = state.dataset.forest.holding(located.execution_id, record.application, record.tenant_id)
    is_alone = tree is None or not (tree.called_by or tree.executions + tree.stubs > 1)
    return _page(
        state,
        "execution.html",
        located=located,
        detail=detail_of(located),
        totals=tree.totals if tree and _begins_with(tree, record) and tree.executions > 1 else None,
        fall=None if tree is None or is_alone else waterfall_of(tree),
        unmatched=unmatched_calls(state.dataset, state.routes, record.application, located.node_id),
    )


def _begins_with(tree: Tree, record: Record) -> bool:
    top = tree.root.application, tree.root.tenant_id, tree.root.execution_id
    return top == (record.application, record.tenant_id, record.execution_id)


def fault(links: Links, error: MeshhubError, status: int) -> Response:
    """The page of a request that could not be answered. It needs no hub, since there may be none."""
    is_about_a_file = isinstance(error, InputError)
    heading = "A file does not read" if is_about_a_file else "This page could not be made"
    pieces = render("fault.html", links, hub=None, heading=heading, error=error, is_about_a_file=is_about_a_file)
    return HTMLResponse(encoded("".join(pieces)), status)


def _absent(state: State, execution_id: str, application: str | None) -> Response:
    if mentions := _mentions(state, execution_id, application):
        return _page(state, "absent.html", execution_id=execution_id, mentions=mentions, most=_MENTIONS)
    return _page(state, "missing.html", 404, execution_id=execution_id)


def _mentions(state: State, execution_id: str, application: str | None = None) -> list[dict[str, Any]]:
    """The calls that name an execution with no record here. None if it has one, which a filter may have hidden."""
    asked = {"execution_id": execution_id, "application": application}
    if state.dataset.engine.tuples("trees/find_execution", **asked, tenant_id=None):
        return []
    return state.dataset.engine.dicts("ui/mentions", **asked, most=_MENTIONS)
