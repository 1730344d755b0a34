"""The cache is private, bounded and optional, and a run leaves nothing else behind."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.ingest.runs import files_in, run, saved, spending
from tests.support.loading import command_after, long_load, refusal, use_blocks_of

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


def test_a_cache_folder_that_cannot_be_made(monkeypatch):
    size = saved("hub/a.jsonl", spending(1))
    monkeypatch.setenv("MESHHUB_CACHE_DIR", "hub/a.jsonl/cache")
    assert [run(), run()] == [(1, size)] * 2


def test_a_cache_folder_that_is_read_only():
    size = saved("hub/a.jsonl", spending(1))
    Path("cache").mkdir(mode=0o500)
    if os.access("cache", os.W_OK):
        pytest.skip("this user may write anywhere")
    assert [run(), run()] == [(1, size)] * 2


def test_a_full_disk_costs_only_the_cache():
    size = saved("hub/a.jsonl", spending(1, 3))
    done = subprocess.run(command_after(FULL_DISK, "show", "hub", "--json"), capture_output=True, check=True)
    assert json.loads(done.stdout)["result"]["health"][0]["records"]["spendUsd"] == 3
    assert files_in("cache", "tmp") == []
    assert run() == (3, size)


def test_a_full_disk_is_named_when_the_parts_do_not_fit_in_memory():
    saved("hub/a.jsonl", spending(1, 3))
    setup = f"import meshhub.ingest.batch_pool as s; s.ARROW_BYTES = 0; {FULL_DISK}"
    done = subprocess.run(command_after(setup, "show", "hub"), capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("[hub.out-of-disk] cannot write temporary files: File too large")
    assert files_in("cache", "tmp") == []


@pytest.mark.parametrize("name", ["it's [a] *cache?", "part=1/é {a,b}", "back\\slash[1]", os.fsdecode(b"caf\xe9")])
def test_an_oddly_named_cache_folder(monkeypatch, name):
    saved("hub/a.jsonl", spending(1))
    monkeypatch.setenv("MESHHUB_CACHE_DIR", name)
    assert [run().spend, run().spend] == [1, 1]


def test_only_the_user_can_reach_what_is_kept():
    saved("hub/a.jsonl", spending(1))
    Path("cache").mkdir(mode=0o755)
    run()
    [ours] = Path("cache").iterdir()
    assert (ours.stat().st_mode & 0o777, Path("cache").stat().st_mode & 0o777) == (0o700, 0o755)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
def test_the_folder_of_another_user_is_not_used():
    size = saved("hub/a.jsonl", spending(1))
    run()
    [ours] = Path("cache").iterdir()
    os.chown(ours, 12345, -1)
    assert run() == (1, size)
    os.chown(ours, 0, -1)


def test_the_least_recently_used_go_first_when_the_cache_is_full(monkeypatch, cli):
    size = max(saved(f"{name}/a.jsonl", spending(1)) for name in "abc")
    run("a")
    limit = int(cli("cache", "info", "--json").result["bytes"] * 2.5)
    monkeypatch.setenv("MESHHUB_CACHE_SIZE", str(limit))
    assert [run(name).bytes_read for name in "bacacb"] == [size, 0, size, 0, 0, size]
    assert sum(path.stat().st_size for path in files_in("cache")) <= limit


def test_a_hub_larger_than_the_cache_is_still_read(monkeypatch):
    size = saved("hub/a.jsonl", spending(1))
    monkeypatch.setenv("MESHHUB_CACHE_SIZE", "10")
    assert (run(), files_in("cache")) == ((1, size), [])


def test_info_counts_and_clear_removes_only_what_meshhub_wrote(cli):
    assert cli("cache", "info", "--json").result["entries"] == 0
    size = saved("hub/a.jsonl", spending(1))
    run()
    kept = sum(path.stat().st_size for path in files_in("cache"))
    info = cli("cache", "info", "--json").result
    assert (info["entries"], info["bytes"]) == (len(list(Path(info["folder"]).iterdir())), kept)
    theirs = [Path("cache/0.records.parquet"), Path(info["folder"], "notes/mine.txt").relative_to(Path.cwd())]
    for path in theirs:
        saved(path, b"mine")
    assert cli("cache", "clear", "--json").result["removedBytes"] == kept
    assert (files_in("cache"), run()) == (theirs, (1, size))


def test_no_cache_neither_reads_it_nor_leaves_anything(monkeypatch):
    use_blocks_of(monkeypatch, 1000)
    monkeypatch.setattr("meshhub.ingest.batch_pool.ARROW_BYTES", 0)
    size = saved("hub/a.jsonl", spending(1, 9))
    saved("bad.jsonl", spending(1, 9) + b"oops\n")
    assert run(cache=False) == (9, size)
    assert "line 10" in refusal("bad.jsonl", cache=False)
    assert (Path("cache").exists(), list(Path("tmp").iterdir())) == (False, [])
    assert [run(), run(cache=False)] == [(9, size)] * 2


@pytest.mark.parametrize(("options", "stop"), [(["--no-cache"], signal.SIGINT), ([], signal.SIGTERM)])
def test_an_interrupted_load_says_so_and_leaves_nothing(options, stop):
    with long_load(*options) as process:
        assert all(folder.stat().st_mode & 0o077 == 0 for folder in Path("tmp").iterdir())
        process.send_signal(stop)
        assert (*process.communicate(), process.returncode) == (b"", b"interrupted\n", 130)
    assert (files_in("cache"), list(Path("tmp").iterdir())) == ([], [])
