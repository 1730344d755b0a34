"""Names stay text in every format, and every format says what it rests on."""

import csv
import io
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from meshhub.common.escaping import markdown_table, markdown_text, spreadsheet_text
from meshhub.common.text import printable
from tests.support.contract_meshes import bank, shop
from tests.support.declared import a2a_import, save, snapshot
from tests.support.records import at, call, record, step

NAME = '=a|b <img src=x> [l](u) **s** `c` &amp; %0A "q",\n::error::\x1b[31m\x00 é\uffff ]]>'
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
COMMANDS = [
    ("check", "hub"),
    ("impact", "bank", "hub"),
    ("diff", "empty", "hub"),
    ("radar", "hub"),
    ("radar", "hub", "--step", NAME),
]


@pytest.fixture
def odd(write):
    write(to="empty")
    write(bank(), record(NAME, NAME, NAME, steps=[step(NAME, NAME, NAME)], toolCalls=[call("k", ("bank", "b"))]))
    save(
        Path("hub/a,b:c%.json"), snapshot(NAME, imports=[a2a_import("bank", NAME, client=NAME, used_by=[(NAME, NAME)])])
    )


def texts(markdown):
    """Each paragraph, heading or cell as it reads. Any markup within one, but an empty comment, fails."""
    inlines = [
        [part for part in token.children if part.content != "<!---->"]
        for token in MARKDOWN.parse(markdown)
        if token.type == "inline"
    ]
    assert {part.type for parts in inlines for part in parts} <= {"text"}
    return ["".join(part.content for part in parts) for parts in inlines]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("ab1 \\`*_[]()<>&|~#!-+=.:@;$/\n", min_size=1).map(str.strip).filter(bool))
@example("1. x")
@example("---")
@example("\\|")
def test_any_text_reads_the_same_in_markdown(text):
    assert texts(markdown_text(text)) == [printable(text)]
    assert texts("\n".join(markdown_table(["h", "i"], [[text, "end"]]))) == ["h", "i", printable(text), "end"]


def test_markdown_makes_no_mention_reference_or_link_of_a_name():
    assert markdown_text("@team #12 :tada: http://a www.b snake_case") == (
        r"@<!---->team \#<!---->12 :<!---->tada: http\://a www\.b snake_case"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_names_stay_text_in_markdown_and_in_the_terminal(odd, cli, command):
    assert any(printable(NAME) in text for text in texts(cli(*command, "--format", "markdown").out))
    plain = cli(*command).out
    assert printable(NAME) in plain
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|^\s*::", plain, re.MULTILINE)


def test_names_stay_text_in_annotations(odd, cli):
    lines = cli("check", "hub", "--format", "github").out.splitlines()
    annotations = [re.fullmatch(r"::(\w+) ([^:]*)::(.*)", line).groups() for line in lines]
    assert [level for level, _, _ in annotations] == ["error", "error"]
    _, properties, message = annotations[1]
    assert properties == "file=hub/a%2Cb%3Ac%25.json,title=federation.missing-target"
    assert f"finding: bank › {printable(NAME)}: no such export" in unquote(message).split("\n")


def test_names_stay_text_in_junit(odd, cli):
    (failure,) = ElementTree.fromstring(cli("check", "hub", "--format", "junit").out).iter("failure")
    assert printable(NAME).replace("\uffff", "\ufffd") in failure.get("message")


@pytest.mark.parametrize("command", COMMANDS[-2:])
def test_names_stay_text_in_csv(odd, cli, command):
    _, row = csv.reader(io.StringIO(cli(*command, "--format", "csv").out))
    assert row[:2] == ["'" + printable(NAME)] * 2


def test_only_what_a_spreadsheet_would_run_is_marked():
    risky, plain = ["=1", "+1", "-a", "@a", " =1", "\tx"], ["a=1", "", "route:a"]
    assert [spreadsheet_text(text) for text in risky + plain] == ["'" + text for text in risky] + plain


@pytest.mark.parametrize(
    ("strict", "failures", "skipped", "level"), [((), 0, 2, "warning"), (("--strict",), 2, 0, "error")]
)
def test_junit_and_annotations_agree_with_the_exit_status(write, cli, strict, failures, skipped, level):
    write(shop(), bank(), snapshot("kiosk", imports=[a2a_import("gone")] * 2))
    junit = cli("check", "hub", "--format", "junit", *strict)
    suite = ElementTree.fromstring(junit.out).find("testsuite")
    assert [int(suite.get(key)) for key in ("tests", "failures", "skipped")] == [3, failures, skipped]
    assert len({case.get("name") for case in suite.iter("testcase")}) == 3
    assert junit.status == (5 if failures else 0)
    assert cli("check", "hub", "--format", "github", *strict).out.count(f"::{level} file=") == 2


@pytest.mark.parametrize(
    "command",
    [*COMMANDS, *((*COMMANDS[0], "--format", form) for form in ("markdown", "github", "junit"))],
)
def test_a_window_and_skipped_lines_are_stated(odd, cli, command):
    Path("hub/torn.jsonl").write_text(Path("hub/records.jsonl").read_text() + "{torn\n")
    options = ("--until", at(9), "--skip-bad-lines")
    assert f"only executions that started before {at(9)}; 1 bad line skipped" in cli(*command, *options).out
    result = cli(*command, *options, "--json").result
    inputs = result.get("new", result)["inputs"]
    assert (inputs["window"], inputs["skippedLines"]) == ({"until": at(9)}, 1)


@pytest.mark.parametrize("command", COMMANDS)
def test_bad_input_gets_the_usual_error(odd, cli, command):
    Path("hub/other.json").write_text('{"kind": "something else"}')
    outcome = cli(*command, "--json")
    assert (outcome.status, outcome.envelope["command"], outcome.error["code"]) == (3, command[0], "hub.input-schema")
