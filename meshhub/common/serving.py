"""Runs web apps on sockets that are already bound, logs no request, and returns normally on Ctrl+C or SIGTERM."""

import asyncio
import contextlib
import errno
import logging
import signal
import socket
from collections.abc import Callable, Mapping
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from meshhub.common.errors import UsageError, reason_of

_GRACE_SECONDS = 5  # How long running requests get to finish when the server stops.


def listen(host: str, port: int) -> socket.socket:
    """A listening socket; port 0 takes a free one. Connections wait in its queue until `serve` runs."""
    if not 0 <= port <= 65535:
        raise UsageError("usage.option-value", f"port {port} is not from 0 to 65535")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # A host name that cannot be encoded raises `TypeError`.
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            advice = "stop what listens there, or choose another port (0 takes a free one)"
            raise UsageError("hub.port-in-use", f"port {port} on {host} is in use: {advice}") from None
        reason = reason_of(error).partition(" (while")[0] if isinstance(error, OSError) else str(error)
        raise UsageError("hub.cannot-listen", f"cannot listen on {host}:{port}: {reason}") from None
    # Connections inherit this. Without it each answer on a kept connection waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """The listener's URL, such as `http://127.0.0.1:4318`, with the port that it really got."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    def capture_signals(self) -> contextlib.nullcontext[None]:  # type: ignore[override]
        """Turns off uvicorn's signal handlers, which would stop only one server and then raise the signal again."""
        return contextlib.nullcontext()


def serve(apps: Mapping[socket.socket, ASGIApp], on_ready: Callable[[], None] = lambda: None) -> None:
    """Serves each app on its socket, from the main thread, until Ctrl+C or SIGTERM, and then closes the sockets.

    Announce the address in `on_ready`: from then on a signal is a clean stop.
    """
    servers = {listener: _Server(_config(app)) for listener, app in apps.items()}

    def stop(number: int, frame: FrameType | None) -> None:
        for server in servers.values():
            server.handle_exit(number, frame)

    async def run_all() -> None:
        await asyncio.gather(*(server.serve([listener]) for listener, server in servers.items()))

    with contextlib.ExitStack() as cleanup:
        for listener in servers:
            cleanup.enter_context(listener)
        for number in (signal.SIGINT, signal.SIGTERM):
            cleanup.callback(signal.signal, number, signal.signal(number, stop))
        logger = logging.getLogger("uvicorn.error")
        logger.addFilter(_is_a_fault)
        cleanup.callback(logger.removeFilter, _is_a_fault)
        on_ready()
        asyncio.run(run_all())


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Filters out the errors that uvicorn logs when stopping cuts off a request, such as a stalled upload."""
    was_cut_off = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not (was_cut_off or "graceful shutdown" in record.getMessage())


def _config(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        access_log=False,  # A request line may hold a token.
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
