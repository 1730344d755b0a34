"""The routes that answer in JSON."""

from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from meshhub.ui.execution import locate
from meshhub.ui.search import BadSearchError, search
from meshhub.ui.watching import State


def answer(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def not_found(what: str) -> Response:
    return answer({"error": f"no {what}"}, 404)


def _scope(state: State) -> dict[str, Any]:
    """The window, the narrowing and the warnings, where there are any. Each may leave something out of the figures."""
    scope = {"window": state.dataset.window, "narrowing": state.dataset.narrowing, "warnings": state.dataset.warnings}
    return {key: value for key, value in scope.items() if value}


def records(state: State, request: Request) -> Response:
    try:
        found = search(state.dataset, request.query_params)
    except BadSearchError as error:
        return answer({"error": str(error)}, 400)
    return answer({"total": found.total, **found.paging._asdict(), "records": found.records} | _scope(state))


def record(state: State, request: Request) -> Response:
    execution_id = request.query_params.get("id", "")
    located = locate(state.dataset, execution_id, request.query_params)
    return Response(located.line, media_type="application/json") if located else not_found(f"execution {execution_id}")


def mesh(state: State, _: Request) -> Response:
    applications, dataset = list(state.applications.values()), state.dataset
    return answer(
        {"applications": applications, "edges": dataset.edges, "declaredEdges": dataset.declared_edges} | _scope(state)
    )


def application(state: State, request: Request) -> Response:
    name = request.path_params["name"]
    return answer(state.applications[name]) if name in state.applications else not_found(f"application {name}")


def tree(state: State, request: Request) -> Response:
    execution_id, dataset = request.path_params["id"], state.dataset
    for (root,) in dataset.engine.tuples("ui/tree_root", execution_id=execution_id):
        return answer(dataset.forest.with_roots([root])[0])
    return not_found(f"tree with the root {execution_id}")


def arrivals(state: State, _: Request) -> Response:
    """The number of lines read. An open page polls this, and tells its reader when the number changes."""
    return answer({"lines": state.frame["lines_read"]})


def radar(state: State, _: Request) -> Response:
    return answer(state.dataset.radar)


def blast_radius(state: State, _: Request) -> Response:
    federation = msgspec.to_builtins(state.dataset.federation)
    return answer({"declaredEdges": state.dataset.declared_edges} | federation | _scope(state))
