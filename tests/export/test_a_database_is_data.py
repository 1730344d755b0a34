"""Nothing in a named database is run, and one that is not as meshhub wrote it is refused."""

import subprocess
import sys

import duckdb
import pytest

import meshhub
from tests.export.histories import selected, unpacked
from tests.support.loading import refusal

RUN = "error('it was run')"


@pytest.fixture
def changed(made):
    def change(name, statements):
        file = made(name) if name == "h" else unpacked(f"{name}.duckdb")
        with duckdb.connect(file) as plain:
            plain.execute(statements)
        return file

    return change


@pytest.mark.parametrize("name", ["h", "first-release"])
def test_its_macros_and_views_are_never_run(changed, name):
    macros = "".join(f"create macro {each}(x) as {RUN};" for each in ("hash", "epoch_us", "sum", "min", "to_json"))
    file = changed(
        name, f"{macros} create macro count_star() as {RUN}; drop table edges; create view edges as select {RUN}"
    )
    assert selected("select sum(calls) from edges", file) == [(2,)]


@pytest.mark.parametrize(
    ("name", "statements", "words"),
    [
        ("h", f"drop table history_steps; create view history_steps as select {RUN}", "no table history_steps"),
        ("first-release", f"drop table steps; create view steps as select {RUN}", "no table steps"),
        ("first-release", f"create or replace table steps (a int, kind text as ({RUN}))", "steps.kind is computed"),
        ("h", "alter table history_costs drop cost_usd", "has no column cost_usd"),
        ("h", "alter table history_costs alter cost_usd type text", "is VARCHAR, not DOUBLE"),
        ("h", "delete from executions where application = 'bank'", "rows were added or removed"),
        ("h", "insert into history_costs from history_costs", "rows were added or removed"),
        ("h", "update history_documents set content = '[]'", "does not read"),
        ("h", "update history_info set history_version = 99", "upgrade meshhub"),
        ("h", "drop table hub_info", "not one of `meshhub export`"),
    ],
)
def test_one_that_was_changed_is_refused(changed, name, statements, words):
    said = refusal(changed(name, statements))
    assert said.startswith(f"[hub.input-schema] {name}") and words in said


def test_another_programs_database_is_named_as_that():
    duckdb.connect("other.db").close()
    assert "other.db: is a DuckDB database, but not one of `meshhub export`" in refusal("other.db")


def test_one_that_is_cut_off_is_refused(made):
    file = made("h")
    file.write_bytes(file.read_bytes()[:300_000])
    assert "damaged or cut off" in refusal(file)


@pytest.mark.long
def test_damage_that_only_a_query_meets_names_the_export(cli, made):
    file = made("p") / "history_steps.parquet"
    content = file.read_bytes()
    footer = int.from_bytes(content[-8:-4], "little") + 8
    file.write_bytes(content[:4].ljust(len(content) - footer, b"\xff") + content[-footer:])
    meshhub.load("p").close()
    for command in ("show", "validate"):
        outcome = cli(command, "p")
        assert outcome.status == 3 and "p: cannot be read: it is damaged" in outcome.err + outcome.out


def test_one_that_another_program_is_writing_is_not_read(made):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    name, pipe = made("h"), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", hold, name], stdin=pipe, stdout=pipe) as writer:
        writer.stdout.readline()
        assert "another program has it open for writing" in refusal(name)
