"""A run is all or nothing, on a disk and in a bucket. Nothing is lost or counted twice, and a reader never fails."""

import contextlib
import itertools
import json
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest

import meshhub
from meshhub.history import committing, folders
from tests.export.histories import selected
from tests.history.nights import age, ids_of, manifest, night, state_of, stored_ids
from tests.support.files import settle
from tests.support.loading import command_after
from tests.support.places import MESHHUB

LONG = pytest.mark.long


@pytest.fixture(params=["disk", pytest.param("bucket", marks=LONG)])
def place(request):
    return "h" if request.param == "disk" else request.getfixturevalue("bucket").at("h")


def days_in(place):
    """Each night is there whole and once, with its dollar, or not at all."""
    with meshhub.load(place, cache=False) as hub:
        ids = [each for (each,) in hub.sql("select execution_id from executions order by 1").fetchall()]
        days = sorted({int(each.partition("-")[2]) for each in ids})
        assert (ids, hub.spend.total_usd, len(hub.trees)) == (ids_of(*days), len(days), len(days))
    return days


def started(*arguments):
    return subprocess.Popen(
        [*MESHHUB, "ingest", *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@contextlib.contextmanager
def read_meanwhile(place):
    """A reader that goes on asking, and must never fail or see a night go."""
    seen, is_over = [], threading.Event()

    def read():
        while not is_over.wait(0.5):
            try:
                seen.append(days_in(place))
            except BaseException as error:
                seen.append(error)

    (reader := threading.Thread(target=read)).start()
    try:
        yield
    finally:
        is_over.set()
        reader.join()
    assert [each for each in seen if not isinstance(each, list)] == []
    assert all(set(earlier) <= set(later) for earlier, later in itertools.pairwise(seen))


@pytest.mark.parametrize("kills", [2, pytest.param(100, marks=LONG)])
def test_killed_at_random_moments(place, ingest, kills):
    """Half of the kills come at any time, and half just after the run's first write, where they matter most."""
    chance, days, began = random.Random(kills), [0], time.monotonic()
    assert started(night(0), "--into", place).wait() == 0
    usual, folder = time.monotonic() - began, folders.folder_at(place)
    for number in range(kills):
        night(days[-1] + 1)
        before = folder.modified().keys()
        with started("files", "--into", place) as run:
            while number % 2 and run.poll() is None and folder.modified().keys() == before:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.08 if number % 2 else usual))
            run.kill()
        now = days_in(place)
        assert now in (days, [*days, days[-1] + 1])
        days = now
    ingest("files", into=place)
    assert days_in(place) == list(range(len(list(Path("files").iterdir()))))


@LONG
def test_four_at_once_with_files_that_overlap(place):
    rounds = 3
    for first in range(0, rounds * 5, 5):
        files = [night(day) for day in range(first, first + 5)]
        with read_meanwhile(place) if first else contextlib.nullcontext():
            runs = [started(*files[number : number + 2], "--into", place, "--json") for number in range(4)]
            said = [run.communicate()[0] for run in runs]
        assert sum(json.loads(each.splitlines()[-1])["result"]["new"] for each in said) == 5
    assert days_in(place) == list(range(rounds * 5))


def test_a_run_that_another_overtakes_starts_over(place, ingest, monkeypatch):
    commit = committing.Draft.commit

    def after_another_run(draft, manifest):
        monkeypatch.setattr(committing.Draft, "commit", commit)
        assert started(night(1), night(2), "--into", place).wait() == 0
        return commit(draft, manifest)

    monkeypatch.setattr(committing.Draft, "commit", after_another_run)
    result = ingest(night(0), night(1), into=place)
    assert (result["new"], result["known"], days_in(place)) == (1, 1, [0, 1, 2])


@pytest.mark.parametrize("files_written", [3, *(pytest.param(each, marks=LONG) for each in (0, 1, 10, 20))])
def test_a_disk_that_fills_up(cli, ingest, monkeypatch, files_written):
    """Writes to /dev/full fail as those to a full disk do."""
    ingest(night(0))
    before, copy, room = state_of(), folders.shutil.copyfile, iter(range(files_written))
    with monkeypatch.context() as patch:
        patch.setattr(
            folders.shutil, "copyfile", lambda file, to: copy(file, "/dev/full" if next(room, None) is None else to)
        )
        refused = cli("ingest", night(1), "--into", "h")
    assert (refused.status, "cannot write h: No space left on device" in refused.err, state_of()) == (2, True, before)
    assert (ingest("files")["new"], stored_ids()) == (1, ids_of(0, 1))


def test_no_room_for_temporary_files(ingest):
    ingest(night(0))
    before, setup = state_of(), "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    done = subprocess.run(command_after(setup, "ingest", night(1), "--into", "h", "--json"), capture_output=True)
    assert (json.loads(done.stdout)["error"]["code"], state_of()) == ("hub.out-of-disk", before)


def test_a_file_goes_a_day_after_the_last_manifest_that_named_it_was_replaced(ingest):
    ingest(night(0))
    Path("h/notes.txt").write_text("not the history's own")
    (orphan := Path(f"h/data/{'0' * 24}.records.parquet")).write_text("left by a killed run")
    [old] = (Path("h", each["tables"]["records"]["path"]) for each in manifest()["shards"])
    age(hours=23)
    ingest("files")
    assert orphan.exists()
    age(hours=100)
    with meshhub.load("h") as earlier:
        Path("files/again.jsonl").write_text("\n" + night(0).read_text())
        settle(Path("files"))
        ingest("files")  # which writes that shard anew
        assert (orphan.exists(), old.exists(), len(earlier.sql("from executions").fetchall())) == (False, True, 2)
    age()
    ingest("files")
    assert (old.exists(), Path("h/notes.txt").exists(), len(list(Path("h/_meshhub_manifests").iterdir()))) == (
        False,
        True,
        1,
    )
    assert days_in("h") == [0]


def test_a_run_that_is_a_day_old_may_not_commit(cli, ingest, monkeypatch):
    ingest(night(0))
    before = state_of()
    monkeypatch.setattr(committing, "LONGEST_RUN_SECONDS", 0)
    refused = cli("ingest", night(1), "--into", "h")
    assert (refused.status, "began about a day ago" in refused.err, state_of()) == (2, True, before)


def test_a_missing_or_damaged_file_is_named_and_a_reader_writes_nothing(cli, ingest):
    ingest(night(0))
    before = state_of()
    assert cli("validate", "h", "--json").result["records"] == 2
    assert selected("select count(*) from requests", "h") == [(1,)] and state_of() == before
    [shard] = manifest()["shards"]
    records, calls = (Path("h", shard["tables"][each]["path"]) for each in ("records", "tool_calls"))
    records.write_bytes(before[records].replace(b"bank", b"tank"))
    damaged = cli("sql", "h", "-c", "from executions")
    assert (damaged.status, f"{records}: is damaged" in damaged.err) == (3, True)
    calls.unlink()
    assert [
        f"{calls}: is missing" in cli(*each).err for each in (["show", "h"], ["ingest", "files", "--into", "h"])
    ] == [True] * 2
    faults = cli("validate", "h", "--json").result["faults"]
    assert sorted(each["message"].partition(":")[0] for each in faults) == sorted([str(records), str(calls)])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format":1', '"format":2', "upgrade meshhub"),
        ('"fileCount":1', '"fileCount":2', "is damaged"),
        ("}\n", "", "is damaged"),
    ],
)
def test_a_manifest_that_is_newer_or_damaged_is_refused(cli, ingest, old, new, words):
    ingest(night(0))
    newest = max(Path("h/_meshhub_manifests").iterdir())
    newest.write_text(newest.read_text().replace(old, new))
    age()
    before = state_of()
    for command in (["show", "h"], ["ingest", night(1), "--into", "h"]):
        refused = cli(*command)
        assert (refused.status, f"{newest}: " in refused.err, words in refused.err) == (3, True, True)
    assert state_of() == before


def test_a_run_that_has_committed_succeeds_even_if_the_history_then_does_not_read(cli, ingest):
    ingest(night(0))
    [shard] = manifest()["shards"]
    for each in manifest()["derived"]["kits"][shard["name"]]["facts"]["relations"].values():
        Path("h", each["path"]).write_bytes(bytes(each["bytes"]))
    Path("c.toml").write_text('[applications.misspelt]\nmax-p95 = "1s"')
    run = cli("ingest", night(1), "--into", "h", "--config", "c.toml")
    assert (run.status, "could not be read to check --config" in run.err, len(manifest()["shards"])) == (0, True, 2)
