"""Ctrl+C stops a query even where Python's own handler cannot run: in Arrow's reader, and in a long COPY."""

import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def on_ctrl_c(interrupt: Callable[[], object]) -> Iterator[None]:
    """Calls `interrupt` from another thread as soon as Ctrl+C or SIGTERM arrives. Use it only on the main thread."""
    heard, told = os.pipe()
    os.set_blocking(told, False)

    def listen() -> None:
        while number := os.read(heard, 1):
            if number[0] in (signal.SIGINT, signal.SIGTERM):
                # The interrupt is repeated, since DuckDB forgets one that comes just before its query starts.
                while not select.select([heard], [], [], 0.02)[0]:
                    interrupt()

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    earlier = signal.set_wakeup_fd(told)
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        os.close(told)
        listener.join()
        os.close(heard)
