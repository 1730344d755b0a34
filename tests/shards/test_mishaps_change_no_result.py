"""A worker that dies, a full disk, a killed run and a damaged cache cost time, and nothing else."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from meshhub.shards import resolver, startup, writing
from tests.ingest.runs import files_in
from tests.ingest.test_cluster import cluster  # noqa: F401
from tests.shards.cutting import UNCUT, shards_of
from tests.shards.days import CUT, _a_shard_a_day, days_of, save_days, trees, whole_trees  # noqa: F401
from tests.support.loading import command_after

pytestmark = pytest.mark.usefixtures("_a_shard_a_day")
DAYS = (0, 2, 4)


@pytest.fixture(autouse=True)
def _hub():
    save_days(*DAYS)


def shown(setup):
    return subprocess.run(command_after(f"{CUT}\n{setup}", "show", "hub", "--json"), capture_output=True, text=True)


def test_a_worker_that_dies_with_shards_under_way(cluster, monkeypatch):  # noqa: F811
    doomed, finish = [cluster.workers[0].pid], resolver.Resolver._finish

    def kill_one(shards, task):
        if doomed:
            assert not task.future.done()
            os.kill(doomed.pop(), signal.SIGKILL)
        finish(shards, task)

    monkeypatch.setattr(resolver.Resolver, "_finish", kill_one)
    assert (trees(scheduler=cluster.scheduler_address), doomed) == (whole_trees(*DAYS), [])


def test_a_run_that_is_killed_after_one_shard(resolved):
    die = (
        "import os, meshhub.ingest.batch_pool as b; keep = b.BatchPool.keep_derived\n"
        "b.BatchPool.keep_derived = lambda *given: (keep(*given), os.kill(os.getpid(), 9))"
    )
    assert shown(die).returncode == -signal.SIGKILL
    assert (trees(), days_of(resolved)) == (whole_trees(*DAYS), [2, 4])
    assert files_in("tmp") == []


@pytest.mark.long
def test_a_full_cache_disk_sends_the_facts_to_temporary_files(monkeypatch, resolved):
    """Writes to /dev/full fail as those to a full disk do."""
    noting = resolver.resolve

    def with_no_room_in_the_cache(job):
        for folder, relations in job.wanted.items():
            if Path("cache").resolve() in folder.resolve().parents:
                Path(folder, f"tmp_0.{relations[0]}.parquet").symlink_to("/dev/full")
                Path(folder, f"0.{relations[0]}.parquet").symlink_to("/dev/full")
        return noting(job)

    monkeypatch.setattr(resolver, "resolve", with_no_room_in_the_cache)
    assert (trees(), days_of(resolved)) == (whole_trees(*DAYS), sorted(DAYS * 2))


@pytest.mark.long
def test_no_room_anywhere_is_named_and_spoils_no_later_run():
    done = shown("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, "hub.out-of-disk")
    assert trees() == whole_trees(*DAYS)


@pytest.mark.long
def test_damaged_facts_are_resolved_again(resolved):
    trees()
    resolved.clear()
    damaged, *others = Path("cache").rglob("*.staging.trees.parquet")
    damaged.write_bytes(damaged.read_bytes()[::-1])
    # Another window, so that no answer is cached.
    assert (trees(since="2000-01-01"), len(others), len(resolved)) == (whole_trees(*DAYS), 2, 1)


@pytest.mark.parametrize("has_room", [True, False])
def test_an_uncut_hub_keeps_its_facts_in_memory_if_the_disk_has_no_room(monkeypatch, has_room):
    write, tried = writing.write_parquet, []

    def onto_this_disk(engine, query, file, **options):
        tried.append(file)
        if not has_room:
            for name in (Path(file).name, f"tmp_{Path(file).name}"):
                Path(file).with_name(name).symlink_to("/dev/full")
        return write(engine, query, file, **options)

    monkeypatch.setattr(writing, "write_parquet", onto_this_disk)
    monkeypatch.setattr(startup, "MOST_WEIGHT_IN_MEMORY", 0)
    with shards_of(UNCUT):
        assert trees() == whole_trees(*DAYS)
    assert tried
    assert files_in("tmp") == []
