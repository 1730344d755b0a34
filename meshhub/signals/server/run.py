"""Starts the server's listeners, and takes a checkpoint when it stops. A route whose setting is off does not exist."""

import contextlib
import hashlib
import logging
import socket
import threading
from collections.abc import Callable, Iterator

from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from meshhub.common import serving
from meshhub.common.errors import MeshhubError
from meshhub.signals.cards import card_of
from meshhub.signals.mesh import Mesh
from meshhub.signals.server.guard import Guard, answer, refusal
from meshhub.signals.server.metrics import PATH, Metrics
from meshhub.signals.server.routes import MeshRoutes
from meshhub.signals.server.rpc import rpc_route
from meshhub.signals.server.settings import Settings
from meshhub.signals.store.log import Log
from meshhub.signals.store.root import open_log
from meshhub.signals.tasks import Tasks
from meshhub.signals.topology import Topology

_CARD_SECONDS = 60  # short, because a logged run can bring another topology


def serve(
    settings: Settings,
    topology: Topology | None,
    announce: Callable[[dict[str, str]], None],
    warn: Callable[[str], None],
) -> None:
    """Serves until Ctrl+C or SIGTERM. `announce` is given the store's name, and the URLs of `a2a` and `metrics`."""
    # The SDK would print each bad request, as sent and with a traceback. The sender is told instead.
    logging.getLogger("a2a").setLevel(logging.CRITICAL)
    with contextlib.ExitStack() as cleanup:
        addresses = {"a2a": settings.a2a_address, "metrics": settings.metrics_address}
        listeners = {name: cleanup.enter_context(serving.listen(*at)) for name, at in addresses.items() if at}
        log = cleanup.enter_context(open_log(settings.root, may_create=True, warn=warn))
        mesh = Mesh(log, topology)
        metrics = Metrics(log, Tasks(mesh), "serve" if "a2a" in listeners else "off")
        apps: dict[socket.socket, ASGIApp] = {}
        facts = {"store": log.store}
        if listener := listeners.get("a2a"):
            apps[listener], facts["a2a"] = a2a_app(mesh, metrics, settings.token, warn), serving.url_of(listener)
        if listener := listeners.get("metrics"):
            apps[listener], facts["metrics"] = _app(metrics), serving.url_of(listener) + PATH
        with _checkpoints(log, settings.checkpoint_seconds, warn):
            serving.serve(apps, lambda: announce(facts))
        log.checkpoint()


def a2a_app(mesh: Mesh, metrics: Metrics, token: str, warn: Callable[[str], None]) -> ASGIApp:
    def card(request: Request) -> Response:
        # The address that the caller reached is the real one, also behind 0.0.0.0 or a forwarded port.
        topology, _ = mesh.scope()
        metrics.tally.update(["card-served"])
        return _cacheable(answer(card_of(topology.top, topology, str(request.base_url))), request)

    app = _app(
        metrics,
        Route(AGENT_CARD_WELL_KNOWN_PATH, card),
        rpc_route(metrics.tasks, metrics, warn),
        *MeshRoutes(mesh, metrics.tasks, metrics, warn).routes(),
    )
    return Guard(app, token, metrics)


def _cacheable(response: Response, request: Request) -> Response:
    """Adds an ETag, and answers 304 if the caller already has it. Caching is `private`, since it needs a token."""
    tag = f'"{hashlib.sha256(response.body).hexdigest()}"'
    known = {each.strip().removeprefix("W/") for each in request.headers.get("if-none-match", "").split(",")}
    if known & {tag, "*"}:
        response = Response(status_code=304)
    response.headers.update({"Cache-Control": f"private, max-age={_CARD_SECONDS}", "ETag": tag})
    return response


def _app(metrics: Metrics, *routes: Route) -> Starlette:
    return Starlette(routes=[Route(PATH, metrics.page), *routes], exception_handlers={HTTPException: _no_such_route})


def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(error.status_code, error.detail.lower().replace(" ", "-"), "no such route", error.headers)


@contextlib.contextmanager
def _checkpoints(log: Log, seconds: float | None, warn: Callable[[str], None]) -> Iterator[None]:
    has_ended = threading.Event()

    def on_a_timer() -> None:
        while not has_ended.wait(seconds):
            try:
                log.checkpoint()
            except (MeshhubError, OSError) as error:
                warn(f"the checkpoint failed, and will be tried again: {error}")

    timer = threading.Thread(target=on_a_timer, daemon=True)
    timer.start()
    try:
        yield
    finally:
        has_ended.set()
        timer.join()
