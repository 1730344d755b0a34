"""A closed pipe, a full disk or Ctrl+C leaves at most one line, and nothing half written."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.loading import command_after, wait_until
from tests.support.places import MESHHUB

ENDLESS = "select range, 'é' as t from range(1000000000000)"
# Past this size a write fails, as it does on a full disk.
LITTLE_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


def started(*arguments, **options):
    return subprocess.Popen([*MESHHUB, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def names():
    return sorted(file.name for file in Path().iterdir())


def test_an_endless_result_streams_as_utf_8_and_ends_with_its_reader(small):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with started("sql", small, "-c", ENDLESS, "--format", "csv", env=environment) as process:
        try:
            assert [process.stdout.readline() for _ in range(2)] == [b"range,t\n", "0,é\n".encode()]
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_stdout(small):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*MESHHUB, "sql", small, "-c", ENDLESS], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "[hub.output-unwritable] cannot write the output: No space left on device\n",
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("room", "arguments"),
    [
        (1000, ["sql", "-c", ENDLESS, "--format", "csv"]),
        (1000, ["sql", "-c", ENDLESS, "--format", "parquet"]),
        (20_000, ["export"]),
        (300_000, ["export"]),
        (1000, ["export", "--format", "parquet"]),
    ],
)
def test_a_full_disk_behind_out(small, room, arguments):
    command = command_after(LITTLE_ROOM.format(room), *arguments, small, "--no-cache", "--out", "out")
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "[hub.output-unwritable] cannot write out: File too large\n")
    assert names() == ["in.jsonl"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["sql", "-c", "select max(hash(range)) from range(1000000000000)", "--format", "csv"],
        ["sql", "-c", ENDLESS, "--format", "parquet"],
        ["export"],
    ],
)
def test_ctrl_c(small, arguments):
    Path("out").write_text("old")
    with started(*arguments, small, "--out", "out") as process:
        try:
            wait_until(lambda: any(Path().glob("*.draft")) or process.poll() is not None)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"interrupted\n", 130)
        finally:
            process.kill()
    assert (names(), Path("out").read_text()) == (["in.jsonl", "out"], "old")


def test_ctrl_c_while_a_stream_waits_for_more_rows(small):
    query = "from range(1000000000000) where range < 500000 or hash(range) = 1"
    with started("sql", small, "-c", query, "--format", "csv", "--out", "out") as process:
        try:
            wait_until(lambda: any(file.stat().st_size > 3_000_000 for file in Path().glob("*.draft")))
            time.sleep(0.3)  # for the last rows; too short a wait only makes the test easier
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30)[1], names()) == (b"interrupted\n", ["in.jsonl"])
        finally:
            process.kill()
