"""Who reads the blocks and resolves the shards: threads of this process, or the workers of a Dask cluster."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from meshhub.common.settings import Settings

_BYTES_A_THREAD = 128 * 10**6  # a block, its parser and its tables


class Workers(NamedTuple):
    executor: Executor
    at_once: int


@contextlib.contextmanager
def workers_for(settings: Settings, shared_folder: Path) -> Iterator[Workers]:
    if settings.scheduler is not None:
        from meshhub.ingest.cluster import cluster_workers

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
