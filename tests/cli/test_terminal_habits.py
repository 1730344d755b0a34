"""What every command has in common: `--format`, tables that fit a terminal, and shell completion."""

import pytest
import typer

from docs.generate.commands import _leaves
from meshhub.cli.main import build_app, main
from meshhub.common.columns import Columns, cell_width
from meshhub.common.text import table_lines
from meshhub.report.text.layout import csv_lines
from tests.support.records import record

ID = "7f3c0a52-0000-4000-8000-0123456789ab"
HEADER = ("id", "calls", "why")
ROWS = [(ID, "1 200", "the model gave no answer in time, 模型没有及时给出回答, and the step gave up"), ("b", "3", "")]


def drawn(width):
    columns = Columns(HEADER, ROWS, [1], width)
    return [*columns.heading(), *(line for row in ROWS for line in columns.lines(row))]


def test_every_command_with_an_envelope_takes_the_same_formats():
    commands = dict(_leaves("meshhub", typer.main.get_command(build_app())))
    del commands["meshhub export"]  # its format is that of its files
    for name, command in commands.items():
        options = {each.opts[0]: each for each in command.params}
        if "--json" in options or name == "meshhub sql":
            offered = {each.value for each in options["--format"].shell_complete(typer.Context(command), "")}
            assert {"text", "table", "json"} <= offered, name


def test_format_json_is_the_envelope_and_table_is_text(cli, write):
    hub = write(record("app", "e"))
    assert cli("impact", "app", hub, "--format", "json") == cli("impact", "app", hub, "--json")
    assert cli("signals", "demo", "--format", "table").out.startswith("Agents, ")
    assert cli("cache", "info", "--format=json").envelope["command"] == "cache"


@pytest.mark.parametrize("asked", [["--format", "json"], ["--format=json"]])
def test_a_failure_is_an_envelope_too_but_never_among_the_rows_of_sql(cli, asked):
    assert cli("show", "nowhere", *asked).error["code"] == "hub.input-not-found"
    assert cli("sql", "nowhere", "-c", "select 1", *asked).out == ""


@pytest.mark.parametrize("width", [45, 70, 80, 100])
def test_a_table_fits_the_width_with_every_word_whole(width):
    lines = drawn(width)
    assert max(map(cell_width, lines)) <= width
    assert all(word in "\n".join(lines) for word in (ID, "1 200", *ROWS[0][2].split()))
    assert lines[0].split() == (["id:", ID] if width == 45 else list(HEADER))


def test_a_table_wraps_on_a_terminal_only(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert table_lines(HEADER, ROWS, [1]) == drawn(None) == drawn(500)
    assert len(drawn(None)) == 3
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert table_lines(HEADER, ROWS, [1], indent="  ") == ["  " + line for line in drawn(78)]


def test_a_reports_csv_keeps_numbers_and_disarms_formulas():
    assert csv_lines("abcde", [(-1.5, "=1,2", None, True, "a\nb")]) == ["a,b,c,d,e", '-1.5,"\'=1,2",,true,a\\nb']


@pytest.mark.parametrize(
    ("typed", "offered"), [("rad", "radar"), ("sql --format pa", "parquet"), ("ui --po", "--port")]
)
def test_the_shell_is_told_how_a_word_ends(typed, offered, monkeypatch, capsys):
    monkeypatch.setenv("_MESHHUB_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"meshhub {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        main([])
    assert capsys.readouterr().out.split() == [offered]
