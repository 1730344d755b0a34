"""Provides the workers that parse blocks and resolve shards: threads of this process, or a Dask cluster.

A cluster's workers must see the inputs and the cache folder under the same paths as this process.
"""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from meshhub.common.errors import UsageError
from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings

_BYTES_A_THREAD = 128 * 10**6  # The memory that one block, its parser and its tables take.

_PATIENCE_S = 10


class Workers(NamedTuple):
    executor: Executor
    at_once: int


@contextlib.contextmanager
def workers_for(settings: Settings, shared_folder: Path) -> Iterator[Workers]:
    if settings.scheduler is not None:
        with cluster_workers(settings.scheduler, shared_folder) as (executor, count):
            yield Workers(executor, count)
        return
    count = settings.thread_count
    if settings.memory_budget:
        count = max(1, min(count, settings.memory_budget // 2 // _BYTES_A_THREAD))
    threads = ThreadPoolExecutor(count, "meshhub-block")
    try:
        yield Workers(threads, count)
    finally:
        threads.shutdown(cancel_futures=True)


def cluster_fault(problem: str) -> UsageError:
    return UsageError("hub.cluster", f"--scheduler: {problem}")


@contextlib.contextmanager
def cluster_workers(address: str, shared_folder: Path) -> Iterator[tuple[Executor, int]]:
    """Yields an executor and the number of jobs that it runs at once. Dask reruns the jobs of a lost worker."""
    try:
        import distributed
    except ImportError:
        raise cluster_fault("needs the cluster extra: install meshhub again as `meshhub[cluster]`") from None
    dask: Any = distributed
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Failures are reported here, in one line each.
    try:
        client = dask.Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise cluster_fault(f"no Dask scheduler answers at {address!r} ({error})") from None
    with client:
        try:
            _check_workers(client, shared_folder)
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except dask.KilledWorker:
            raise cluster_fault("one block or shard ended several workers in turn; give each more memory") from None
        except (CancelledError, dask.comm.CommClosedError):
            raise cluster_fault(f"lost the scheduler at {address}") from None


def _check_workers(client: Any, shared_folder: Path) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_S)
    except TimeoutError:
        raise cluster_fault(f"the cluster has had no worker for {_PATIENCE_S} s") from None
    for worker, seen in sorted(client.run(_look_around, shared_folder, on_error="return").items()):
        if isinstance(seen, OSError):
            continue  # The worker has just left, and will get no work.
        if isinstance(seen, BaseException) or seen[0] != release():
            raise cluster_fault(f"worker {worker} does not run this release of meshhub")
        if not seen[1]:
            raise cluster_fault(f"worker {worker} does not see {shared_folder.parent}; share MESHHUB_CACHE_DIR with it")


def _look_around(shared_folder: Path) -> tuple[bytes, bool]:
    return release(), shared_folder.is_dir()
