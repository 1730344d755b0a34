"""Runs a meshhub command on a Dask cluster of two local workers: `python -m benchmarks.cluster OUT COMMAND...`.

OUT gets two numbers: the processor seconds of the calling process, and of it together with the workers and scheduler.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import distributed


def processor_seconds(command: Sequence[str]) -> tuple[float, float]:
    dask: Any = distributed
    with (
        tempfile.TemporaryDirectory() as folder,
        dask.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            dashboard_address=None,
            local_directory=folder,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        dask.Client(cluster) as client,
    ):

        def used_by_the_cluster() -> float:
            """The scheduler runs in this process."""
            return time.process_time() + float(sum(client.run(time.process_time).values()))

        before = used_by_the_cluster()
        caller = subprocess.Popen([*command, "--scheduler", cluster.scheduler_address])
        _, status, usage = os.wait4(caller.pid, 0)
        if status:
            sys.exit("the command failed")
        own = usage.ru_utime + usage.ru_stime
        return own, own + used_by_the_cluster() - before


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(" ".join(map(str, processor_seconds(sys.argv[2:]))))
