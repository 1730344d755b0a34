"""The routes that answer with a page."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from meshhub.common import limits
from meshhub.common.errors import InputError, MeshhubError
from meshhub.report.html.examples import drawings_of
from meshhub.report.html.rendering import encoded, render
from meshhub.report.links import Links
from meshhub.ui.calls import find_calls, unmatched_calls
from meshhub.ui.execution import PagedRows, errors_of, fields_of, indented, locate, record_fields
from meshhub.ui.paging import paging_of
from meshhub.ui.rows import about_row
from meshhub.ui.search import BadSearchError, SearchResult, cause_choice, filters_of, search
from meshhub.ui.watching import State

_ORDERS = {"oldest": "Oldest first", "newest": "Newest first", "spend": "Costliest first", "duration": "Slowest first"}
_TREES_A_PAGE = 50


def _page(state: State, template: str, status: int = 200, **values: Any) -> Response:
    pieces = render(template, state.links, **state.frame, listed_causes=state.listed_causes, **values)
    return HTMLResponse(encoded("".join(pieces)), status)


def home(state: State, _: Request) -> Response:
    return HTMLResponse(state.page)


def records(state: State, request: Request) -> Response:
    parameters, problem = request.query_params, None
    try:
        found = search(state.dataset, parameters, as_a_page=True)
    except BadSearchError as error:
        found, problem = SearchResult(filters_of(parameters), {}, paging_of(parameters), 0, [], []), str(error)
    is_absent = "q" in found.filters and not found.total and bool(_mentions(state, found.filters["q"], {}))
    values = {"found": found, "problem": problem, "is_absent": is_absent, "choices": state.choices, "orders": _ORDERS}
    return _page(state, "records.html", 400 if problem else 200, **values, cause_choice=cause_choice)


def calls(state: State, request: Request) -> Response:
    return _page(state, "calls.html", found=find_calls(state.dataset, request.query_params))


def trees(state: State, request: Request) -> Response:
    paging, dataset = paging_of(request.query_params), state.dataset
    paging = paging._replace(limit=min(paging.limit, _TREES_A_PAGE))
    sort = request.query_params.get("sort") or "oldest"
    roots = [root for (root,) in dataset.engine.tuples("ui/trees", sort=sort, most=paging.limit, skipped=paging.offset)]
    drawings = drawings_of(dataset, dataset.forest.requests(roots), limits.PAGE_DETAIL_ROWS, is_served=True)
    return _page(
        state,
        "all_trees.html",
        waterfalls=[each.cut() for each in drawings],
        total=dataset.forest.count(),
        paging=paging,
        sort=sort,
        orders=_ORDERS | {"failed": "Failed first"},
    )


def execution(state: State, request: Request) -> Response:
    execution_id = request.query_params.get("id", "")
    located = locate(state.dataset, execution_id, request.query_params)
    if located is None:
        return _absent(state, execution_id.strip(), request.query_params)
    (drawing,) = drawings_of(state.dataset, state.dataset.forest.requests([located.request_id]), None, is_served=True)
    own = located.key._replace(execution_id=located.record.execution_id)
    callers = (row.execution for row in drawing.rows for each in row.below if each.is_remote and each.execution == own)
    return _page(
        state,
        "execution.html",
        located=located,
        fields=record_fields(located),
        errors=errors_of(fields_of(located)),
        line=indented(located.line),
        caller=next(callers, None),
        fall=drawing,
        paged=PagedRows(drawing, located.key, state.links, request.query_params),
        unmatched=unmatched_calls(state.dataset, state.routes, located.record.application, located.node_id),
    )


def row(state: State, request: Request) -> Response:
    """The details of one row of a waterfall. With the parameter `bare`, only the fragment that the script inserts."""
    parameters = request.query_params
    located = locate(state.dataset, parameters.get("id", ""), parameters)
    about = located and about_row(state.dataset, located, parameters.get("part", ""))
    if parameters.get("bare"):
        gone = "This row is no longer among the inputs."
        markup = "".join(render("row.html", state.links, located=located, about=about)) if about else gone
        return HTMLResponse(encoded(markup), 200 if about else 404)
    return _page(state, "row_page.html", located=located, about=about) if about else no_such_page(state.links)


def no_such_page(links: Links) -> Response:
    return HTMLResponse(encoded("".join(render("nowhere.html", links, hub=None))), 404)


def fault(links: Links, error: MeshhubError, status: int) -> Response:
    """The page of a request that could not be answered. It needs no hub, since there may be none."""
    is_about_a_file = isinstance(error, InputError)
    heading = "A file does not read" if is_about_a_file else "This page could not be made"
    pieces = render("fault.html", links, hub=None, heading=heading, error=error, is_about_a_file=is_about_a_file)
    return HTMLResponse(encoded("".join(pieces)), status)


def _absent(state: State, execution_id: str, parameters: Mapping[str, str]) -> Response:
    if mentions := _mentions(state, execution_id, parameters):
        filters = {"id": execution_id, "application": parameters.get("application")}
        return _page(state, "absent.html", filters=filters, mentions=mentions, paging=paging_of(parameters))
    return _page(state, "missing.html", 404, execution_id=execution_id)


def _mentions(state: State, execution_id: str, parameters: Mapping[str, str]) -> list[dict[str, Any]]:
    """One page of the calls that name an execution which has no record. Empty if it does have one."""
    asked, paging = (
        {"execution_id": execution_id, "application": parameters.get("application") or None},
        paging_of(parameters),
    )
    if state.dataset.engine.tuples("trees/find_execution", **asked, tenant_id=None):
        return []
    return state.dataset.engine.dicts("ui/mentions", **asked, most=paging.limit, skipped=paging.offset)
