"""An export that is its own input is the only copy of what it holds, so no run may lose any of it unasked."""

import signal
import subprocess
from pathlib import Path

import duckdb
import pytest

import meshhub
from meshhub.common.atomic import holding
from meshhub.export.growing import beside
from tests.export.histories import selected
from tests.support.loading import command_after
from tests.support.records import export, record

IDS = "select execution_id from executions order by 1"
STORED_IDS = [("order",), ("pay",), ("slow",)]


@pytest.fixture
def history(made):
    return made("h")


def night(name):
    return export(Path(f"{name}.jsonl"), record("shop", name))


def test_it_starts_from_nothing_and_grows(cli):
    for name in "12":
        assert cli("export", "new/h", night(name), "--out", "./new/h").status == 0
        Path(f"{name}.jsonl").unlink()
    assert selected(IDS, "new/h") == [("1",), ("2",)]
    assert list(Path("new").iterdir()) == [Path("new/h")]
    assert cli("export", "other", "--out", "h", "--json").error["code"] == "hub.input-not-found"


@pytest.mark.long
def test_two_runs_at_once_lose_nothing(history):
    with holding(beside(history, "lock"), wait=True):  # until both have begun
        commands = [command_after("", "export", "h", night(name), "--out", "h") for name in "12"]
        runs = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
        assert all("waiting for another export" in run.stderr.readline() for run in runs)
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0), ("", 0)]
    assert selected(IDS, "h") == [("1",), ("2",), *STORED_IDS]


@pytest.mark.long
def test_a_run_that_is_killed_between_two_folders_loses_nothing(cli, made):
    grow = ("export", made("p"), night("1"), "--out", "p", "--format", "parquet")
    die = "import os, pathlib; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)"
    assert subprocess.run(command_after(die, *grow, "--no-cache"), check=False).returncode == -signal.SIGKILL
    assert cli(*grow).status == 0
    assert selected(IDS, "p") == [("1",), *STORED_IDS]
    assert sorted(each.name for each in Path().iterdir()) == ["1.jsonl", "p"]


@pytest.mark.parametrize(
    ("more", "status", "words"),
    [
        (["--since", "2026-10-17"], 2, "--force"),
        (["--until", "2026-10-17"], 2, "--force"),
        (["--tenant", "tenant"], 2, "--force"),
        (["--application", "shop"], 2, "--force"),
        (["--exclude", "h"], 2, "--force"),
        (["bad.jsonl"], 3, "line 1"),
    ],
)
def test_a_run_that_would_lose_rows_changes_nothing(cli, history, more, status, words):
    Path("bad.jsonl").write_text("oops\n")
    before = history.read_bytes()
    outcome = cli("export", "h", night("1"), *more, "--out", "h")
    assert outcome.status == status and words in outcome.err and history.read_bytes() == before


def test_whole_records_are_not_dropped_unasked(cli, made):
    assert "raw_records would be lost" in cli("export", made("monday.duckdb"), "--out", "monday.duckdb").err


@pytest.mark.long
def test_force_narrows_it_and_what_goes_is_warned_of(cli, history):
    with duckdb.connect("h") as plain:
        plain.execute("create table notes as select 1")
    with meshhub.load("h") as before:
        outcome = cli("export", "h", "--since", "2030-01-01", "--out", "h", "--force", "--json")
        assert before.sql(IDS).fetchall() == STORED_IDS  # an open hub keeps the export that it read
        with before.refreshed() as after:
            assert after.sql(IDS).fetchall() == []
    assert outcome.envelope["warnings"] == [
        "h: held 3 executions, and is replaced by an export with none",
        "h: tables that meshhub did not write are not kept: notes",
    ]


def test_one_that_only_lies_among_the_inputs_is_not_replaced_in_silence(cli, history):
    night("1")
    assert "held 3 executions, and is replaced by an export with 1;" in cli("export", ".", "--out", "h").err


def test_no_other_output_takes_the_place_of_one_of_its_files(cli, history, made):
    made("p")
    for command in (("sql", "p", "-c", "select 1", "--out", "p/history_steps.parquet"), ("show", "h", "--html", "h")):
        assert "is one of the inputs" in cli(*command).err
