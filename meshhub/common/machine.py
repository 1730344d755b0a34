"""The cores and memory that this process may use. A container's limits are in its cgroup, which `os` does not read."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

_NO_LIMIT = 2**60  # cgroup v1 writes a huge number when there is no limit.


def usable_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_numbers(root, "", "cpu.max"), *_numbers(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas if quota > 0)])


def container_memory(root: Path = Path("/")) -> int | None:
    """The container's memory limit in bytes, or None if it has none."""
    found = [*_numbers(root, "", "memory.max"), *_numbers(root, "memory", "memory.limit_in_bytes")]
    return min((limit for (limit,) in found if limit < _NO_LIMIT), default=None)


@functools.cache
def _numbers(root: Path, controller: str, *files: str) -> list[list[int]]:
    """Reads the numbers in these files, for this process's cgroup and each above it. Skips a group that says `max`."""
    found = []
    for group in _groups(root, controller):
        with contextlib.suppress(OSError, ValueError):
            found.append([int(word) for file in files for word in (group / file).read_text().split()])
    return found


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """Yields the folders of this process's cgroup and of each above it.

    cgroup v2 has a single tree, for which `controller` is empty. In a container, the top folder may be the group
    itself.
    """
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controller / each for each in (own, *own.parents))
