"""Sets up the whole process: memory allocators, threads, imports and signals.

A library must not change these, so only the command line does.
"""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from types import FrameType

_M_ARENA_MAX = -8  # from glibc's malloc.h
_RETRY_SECONDS = 0.01


def set_allocators() -> None:
    """Tunes the memory allocators. Call this before Arrow is imported and before any thread starts."""
    # Without a delay, each block's memory goes back to the system, only to be zeroed again for the next block.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "5000")
    if any(resource.getrlimit(cap)[0] != resource.RLIM_INFINITY for cap in (resource.RLIMIT_AS, resource.RLIMIT_DATA)):
        # The allocators would reserve 1.6 GB in advance. Under `ulimit -v` or `-d` the data needs that room.
        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
        with contextlib.suppress(AttributeError):  # Only glibc has `mallopt`.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def share_the_interpreter() -> None:
    """Shortens the wait for the GIL. By default a thread that returns from C may wait 5 ms while its core is idle."""
    sys.setswitchinterval(0.0003)


def spare_imports() -> None:
    """Stops Arrow and DuckDB from importing NumPy and pandas, which takes longer than reading a small hub."""
    # Dask needs them, to compare their versions with those of its workers.
    if not any(argument.startswith("--scheduler") for argument in sys.argv):
        for name in ("numpy", "pandas"):
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def handle_interrupts() -> None:
    """Turns Ctrl+C and SIGTERM into `KeyboardInterrupt`, but waits for any import to finish first.

    During an import, the exception would abort the process inside DuckDB's or Arrow's start-up, or be ignored.
    """
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # A shell's background job ignores it on purpose.
        signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)  # A cancelled CI job then cleans up as it does on Ctrl+C.
    signal.signal(signal.SIGALRM, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS if frame else 0)
    if not frame:
        raise KeyboardInterrupt
