"""Whatever a line holds, it is read or refused, and the same way by every parser."""

import json
import random

import pytest

import meshhub
from tests.reference.answers import of_meshhub
from tests.scanner.formats import FULL_RECORD
from tests.scanner.mutants import damaged, mutant
from tests.support.declared import eval_run, snapshot
from tests.support.loading import line, written
from tests.support.records import child


def test_the_parsers_agree_on_every_figure(monkeypatch):
    chance = random.Random(0)
    records = (FULL_RECORD | {"executionId": f"e{number}"} for number in range(600))
    written("a.jsonl", b"".join(mutant(chance, each) for each in records))
    found = []
    for parser in ("", "arrow", "python"):
        monkeypatch.setenv("MESHHUB_PARSER", parser)
        found.append(of_meshhub("a.jsonl", skip_bad_lines=True, cache=False))
    assert found[0] == found[1] == found[2]
    assert 150 < found[0]["records"] < 450


@pytest.mark.parametrize("parser", ["", "arrow"])
def test_every_level_of_deep_records_is_read(parser, monkeypatch):
    """Enough of each depth for Arrow's second pass, and some too deep for it."""
    monkeypatch.setenv("MESHHUB_PARSER", parser)
    levels = {f"e{number}": number % 16 for number in range(320)}
    rows = []
    for name, depth in levels.items():
        children, error = [], {"code": "first"}
        for level in range(depth):
            children, error = [child(f"{name}-{level}", children=children)], {"code": "next", "cause": error}
        rows.append(line(name, children=children, error=error))
    with meshhub.load(written("a.jsonl", b"".join(rows)), cache=False) as hub:
        counts = hub.sql("select (select count(*) from child_executions), (select count(*) from errors)").fetchall()
    assert counts == [(sum(levels.values()), sum(levels.values()) + len(levels))]


def test_a_damaged_file_of_any_kind_gives_a_result_or_a_coded_error(cli):
    chance, statuses = random.Random(4), set()
    for document in [FULL_RECORD, snapshot("a"), eval_run("a")] * 12:
        written("x.json", damaged(chance, json.dumps(document).encode()))
        shown = cli("show", "x.json", "--json", "--no-cache")
        assert shown.envelope["ok"] or shown.error["code"].startswith("hub.input-"), shown.err
        statuses.add(shown.status)
    assert statuses == {0, 3}
