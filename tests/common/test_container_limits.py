"""Defaults follow the limits of the control group. The groups here are made-up folders, laid out as Linux does."""

from pathlib import Path

import pytest

import meshhub
from meshhub.common.machine import container_memory, usable_cores
from tests.support.loading import written
from tests.support.places import ROOT

GB = 10**9


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000", "memory.max": GB}, (2, GB)),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (64, None)),
        ("0::/", {"cpu.max": "10000 100000"}, (1, None)),
        ("0::/", {"cpu.max": "10000000 100000"}, (64, None)),
        ("0::/a/b", {"a/cpu.max": "400000 100000", "a/memory.max": GB, "a/b/memory.max": 2 * GB}, (4, GB)),
        (
            "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x",
            {"cpu/cpu.cfs_quota_us": 300000, "cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": GB},
            (3, GB),
        ),
        (
            "4:memory:/\n3:cpu:/",
            {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": 2**63 - 4096},
            (64, None),
        ),
        (None, {}, (64, None)),
    ],
)
def test_the_tightest_limit_above_the_process_counts(groups, files, expected, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    if groups:
        written("proc/self/cgroup", f"{groups}\n".encode())
    for name, content in files.items():
        written(f"sys/fs/cgroup/{name}", f"{content}\n".encode())
    assert (usable_cores(Path.cwd()), container_memory(Path.cwd())) == expected


def test_duckdb_gets_the_containers_cores_and_a_share_of_its_memory(monkeypatch):
    monkeypatch.setattr("meshhub.common.settings.usable_cores", lambda: 3)
    monkeypatch.setattr("meshhub.common.settings.container_memory", lambda: 1000 * 2**20)
    with meshhub.load(ROOT / "fixtures/hub") as hub:
        found = hub.sql("select current_setting('threads'), current_setting('memory_limit')").fetchall()
    assert found == [(3, "700.0 MiB")]
