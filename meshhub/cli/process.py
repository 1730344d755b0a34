"""Tunes the whole process for speed. A library must not, so only the command line does."""

import contextlib
import ctypes
import os
import resource
import sys

_M_ARENA_MAX = -8  # from glibc's malloc.h


def set_allocators() -> None:
    """Call it before Arrow is imported and before any thread starts."""
    # Each block's memory would go back to the system, only to be zeroed again for the next block.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "5000")
    if any(resource.getrlimit(cap)[0] != resource.RLIM_INFINITY for cap in (resource.RLIMIT_AS, resource.RLIMIT_DATA)):
        # Under `ulimit -v` or `-d`, room must go to the data and not to the 1.6 GB that they would reserve ahead.
        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
        with contextlib.suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def share_the_interpreter() -> None:
    """A thread that comes back from C waits for the interpreter, by default 5 ms, while its core stands idle."""
    sys.setswitchinterval(0.0003)


def spare_imports() -> None:
    """Arrow and DuckDB import these wherever they are installed, which takes longer than a small hub does."""
    if not any(argument.startswith("--scheduler") for argument in sys.argv):  # Dask compares them with its workers'
        for name in ("numpy", "pandas"):
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]
