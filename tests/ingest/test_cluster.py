"""A Dask cluster gives what one process gives. It is a real one: two worker processes on the loopback address."""

import gzip
import logging
import os
import signal
import socket
from pathlib import Path

import pytest

import meshhub
from tests.ingest.runs import run, saved, spend_of, spending
from tests.support.loading import refusal, use_blocks_of
from tests.support.places import DEMO

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
    ) as started:
        yield started


@pytest.mark.long
def test_the_same_json_as_one_process(cluster, cli, monkeypatch):
    alone = cli("show", DEMO, "--json", "--no-cache")
    use_blocks_of(monkeypatch, 200_000)
    finished = cluster.scheduler.n_tasks
    shared = cli("show", DEMO, "--json", "--scheduler", cluster.scheduler_address)
    assert (shared.result, shared.out) == (alone.result, alone.out)
    assert cluster.scheduler.n_tasks > finished
    assert cli("show", DEMO, "--json").out == alone.out


def test_the_same_message_for_a_bad_line(cluster, monkeypatch):
    use_blocks_of(monkeypatch, 2000)
    saved("a.jsonl.gz", gzip.compress(spending(1, 20)))
    saved("b.jsonl", spending(1, 20) + spending("1") + spending(1, 20) + b"oops\n")
    said = refusal("a.jsonl.gz", "b.jsonl", scheduler=cluster.scheduler_address)
    assert said == "[hub.input-schema] b.jsonl: line 21.spend.totalUsd is not a number"


def test_the_right_result_after_a_worker_is_killed(cluster, monkeypatch):
    use_blocks_of(monkeypatch, 2000)
    saved("hub/a.jsonl", spending(1, 200))
    doomed = [cluster.workers[0].pid]

    def kill_one(*_):
        if doomed:
            os.kill(doomed.pop(), signal.SIGKILL)

    with meshhub.load("hub", scheduler=cluster.scheduler_address, progress=kill_one) as hub:
        assert (spend_of(hub), doomed) == (200, [])
    assert run() == (200, 0)


def test_no_scheduler_at_the_address(cli, monkeypatch):
    monkeypatch.setattr("meshhub.ingest.workers._PATIENCE_S", 0.5, raising=False)  # only so as not to wait
    saved("a.jsonl", spending(1))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        shown = cli("show", "a.jsonl", "--json", "--scheduler", address)
    assert (shown.status, shown.error["code"], shown.err.count("\n")) == (2, "hub.cluster", 1)
    assert f"no Dask scheduler answers at '{address}'" in shown.error["message"]


def test_a_cluster_needs_the_cache_folder(cluster, cli, monkeypatch):
    saved("a.jsonl", spending(1))
    command = "show", "a.jsonl", "--json", "--scheduler", cluster.scheduler_address
    assert cli(*command, "--no-cache").error["code"] == "usage.option-value"
    monkeypatch.setenv("MESHHUB_CACHE_DIR", str(Path("a.jsonl/cache")))
    assert "needs a cache folder it can write" in cli(*command).error["message"]
