"""What this process may use of the machine. A container's limits are in its control group, which `os` does not read."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

_NO_LIMIT = 2**60  # the first version of control groups writes a huge number for none


def usable_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_numbers(root, "", "cpu.max"), *_numbers(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas if quota > 0)])


def container_memory(root: Path = Path("/")) -> int | None:
    """In bytes, if there is a limit."""
    found = [*_numbers(root, "", "memory.max"), *_numbers(root, "memory", "memory.limit_in_bytes")]
    return min((limit for (limit,) in found if limit < _NO_LIMIT), default=None)


@functools.cache
def _numbers(root: Path, controller: str, *files: str) -> list[list[int]]:
    """What the files hold in this process's group and in each group above it. `max` is no number, and is left out."""
    found = []
    for group in _groups(root, controller):
        with contextlib.suppress(OSError, ValueError):
            found.append([int(word) for file in files for word in (group / file).read_text().split()])
    return found


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """The second version has one tree, whose controller has no name. In a container the top may be the group itself."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controller / each for each in (own, *own.parents))
