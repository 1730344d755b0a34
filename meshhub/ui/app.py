"""The server's routes. Each request passes the guard, and is answered from one consistent reading of the files."""

from collections.abc import Callable
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from meshhub.common.errors import InputError, MeshhubError
from meshhub.common.text import printable
from meshhub.report.links import Links
from meshhub.ui import api, pages
from meshhub.ui.guard import Guard
from meshhub.ui.search import search
from meshhub.ui.watching import State, Watcher

Handler = Callable[[State, Request], Response]

ROUTES: dict[str, Handler] = {
    "/": pages.home,
    "/records": pages.records,
    "/calls": pages.calls,
    "/trees": pages.trees,
    "/execution": pages.execution,
    "/row": pages.row,
    "/arrivals": api.arrivals,
    "/api/records": api.records,
    "/api/record": api.record,
    "/api/mesh": api.mesh,
    "/api/applications/{name:path}": api.application,
    "/api/trees/{id:path}": api.tree,
    "/api/radar": api.radar,
    "/api/blast-radius": api.blast_radius,
}


def build_app(watcher: Watcher, port: int, token: str) -> ASGIApp:
    def route(path: str, handler: Handler) -> Route:
        def endpoint(request: Request) -> Response:  # not async, so it runs in a thread and never holds up another
            try:
                with watcher.current() as state:
                    return handler(state, request)
            except MeshhubError as error:
                status = 422 if isinstance(error, InputError) else 500
                if _wants_a_page(request):
                    return pages.fault(Links(token, is_home=False), error, status)
                return PlainTextResponse(printable(str(error)), status)

        return Route(path, endpoint)

    def not_found(request: Request, _: Exception) -> Response:
        return (
            pages.no_such_page(Links(token, is_home=False)) if _wants_a_page(request) else api.not_found("such route")
        )

    routes = [route(path, handler) for path, handler in ROUTES.items()]
    app = Starlette(routes=routes, exception_handlers={404: not_found})
    app.router.redirect_slashes = False
    return Guard(app, port, token)


def _wants_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/")


def warm_up(watcher: Watcher) -> None:
    """Builds the tables and templates that the pages need, so that the first request is as quick as the rest."""
    with watcher.current() as state:
        for record in search(state.dataset, {"limit": "1"}).records:
            request = Request({"type": "http", "query_string": urlencode({"id": record.execution_id}).encode()})
            for page in (pages.records, pages.execution, pages.home):
                page(state, request)
