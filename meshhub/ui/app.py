"""The server's routes. Each request passes the `Guard`, and is answered from one consistent reading of the files."""

from collections.abc import Callable
from secrets import compare_digest
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshhub.common.errors import InputError, MeshhubError
from meshhub.common.text import printable
from meshhub.report.html.rendering import security_policy
from meshhub.report.links import Links
from meshhub.ui import api, pages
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

_DEFAULT_PORT = 80  # Browsers leave this port out of the Host header.


def build_app(watcher: Watcher, port: int, token: str) -> ASGIApp:
    def route(path: str, handler: Handler) -> Route:
        def endpoint(request: Request) -> Response:  # Not async, so that it runs in a thread and blocks no other.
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


class Guard:
    """Admits only requests that read, are addressed to this machine, and carry the token."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._token = token.encode()
        endings = [f":{port}", ""] if port == _DEFAULT_PORT else [f":{port}"]
        self._hosts = {name + ending for name in ("127.0.0.1", "localhost") for ending in endings}
        self._headers = {
            "Content-Security-Policy": f"{security_policy(is_served=True)}; frame-ancestors 'none'",
            "Referrer-Policy": "no-referrer",  # Every address holds the token.
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        if request.headers.get("host", "").lower() not in self._hosts:
            return PlainTextResponse("This server answers only as 127.0.0.1 or localhost, on its own port.\n", 403)
        if request.method not in ("GET", "HEAD"):
            return PlainTextResponse("This server is read-only.\n", 405, {"Allow": "GET, HEAD"})
        if not compare_digest(request.query_params.get("token", "").encode(), self._token):
            return PlainTextResponse("The token is missing or wrong: open the address that meshhub ui printed.\n", 403)
        return None
