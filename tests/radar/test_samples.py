"""`radar --step --samples` reads an input and an output for each row from the record files."""

import csv
import gzip
import io
import json
from pathlib import Path

from meshhub.common import limits
from tests.support.records import child, export, record, step


def samples(cli, *options):
    outcome = cli("radar", "hub", "--step", "pick", "--samples", "--json", *options)
    return {row["inputHash"]: row.get("sample") for row in outcome.result["decisions"]}, outcome.envelope["warnings"]


def test_a_sample_is_of_the_execution_that_gave_the_usual_decision(cli):
    def ran(name, start, decision):
        return record("shop", name, start=start, steps=[step("pick", "x", decision)], input={"q": name}, output=[start])

    export(Path("hub/a.jsonl"), ran("odd", 0, "b"), ran("late", 9, "a"))
    both = record("shop", "two", steps=[step("pick", "y"), step("pick", "z", input=0)], input="whole")
    packed = export(Path("b.jsonl"), both, ran("usual", 5, "a")).read_bytes()
    Path("hub/b.jsonl.gz").write_bytes(gzip.compress(packed))
    place = {"file": "hub/b.jsonl.gz"}
    assert samples(cli) == (
        {
            "x": {"of": "execution", "input": {"q": "usual"}, "output": [5], "line": 2} | place,
            "y": {"of": "execution", "input": "whole", "line": 1} | place,
            "z": {"of": "step", "input": 0, "line": 1} | place,
        },
        [],
    )
    assert list(samples(cli, "--limit", "1")[0]) == ["x"]
    assert '{"q":"usual"}' in cli("radar", "hub", "--step", "pick", "--samples").out
    assert 'usual"' not in cli("radar", "hub", "--step", "pick", "--format", "csv").out
    first, *_ = csv.DictReader(io.StringIO(cli("radar", "hub", "--step", "pick", "--samples", "--format", "csv").out))
    assert json.loads(first["sampleInput"]) == {"q": "usual"}


def test_a_child_gives_its_own_payloads_or_its_records_and_a_lack_is_said(cli):
    children = [child("c", steps=[step("pick", "x")], input="own \ud83d"), child("d", steps=[step("pick", "y")])]
    bare = record("shop", "bare", "child-flow", steps=[step("pick", "z")])
    export(Path("hub/a.jsonl"), record("shop", "e", children=children, output="a" * limits.SAMPLE_LENGTH), bare)
    found, warnings = samples(cli)
    assert (found["x"]["of"], found["x"]["input"], found["z"]) == ("execution", "own \ufffd", None)
    assert (found["y"]["of"], found["y"]["isCut"], len(found["y"]["output"])) == (
        "record",
        True,
        limits.SAMPLE_LENGTH + 1,
    )
    assert [each.split(":")[0] for each in warnings] == ["no sample for 1 of 3 inputs"]
    assert cli("radar", "hub", "--samples").status == 2
