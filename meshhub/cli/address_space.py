"""Under `ulimit -v`, room goes to the data and not to what the allocators reserve ahead, which is some 1.6 GB."""

import contextlib
import os
import resource

_M_ARENA_MAX = -8  # from glibc's malloc.h


def reserve_little_if_capped() -> None:
    """Call it before Arrow is imported and before any thread starts."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        return
    import ctypes

    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    with contextlib.suppress(AttributeError):  # only glibc has it, and only glibc reserves 64 MB for each thread
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
