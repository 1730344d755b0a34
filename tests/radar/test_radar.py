import csv
import io

import pytest

from tests.support.declared import eval_run
from tests.support.records import at, child, cost, record, step


def visits(name, usual, other=0):
    return [step(name, "h", "route:a")] * usual + [step(name, "h", "route:b")] * other


def test_each_step_that_is_no_candidate_says_why(write, cli):
    unique = [step("novel", f"h{n}") for n in range(50)]
    steps = [*visits("steady", 57, 3), *visits("least", 50), *visits("rare", 49), *visits("wavering", 56, 4), *unique]
    folder = write(
        record("shop", "s", steps=steps),
        record("shop", "t", "tested", steps=visits("flaky", 1, 1)),
        eval_run("shop", "smoke", "tested", passed=(2,)),
    )
    rows = cli("radar", folder, "--json").result["radar"]
    assert {row["component"]: [each["message"] for each in row["reasons"]] for row in rows} == {
        "steady": [],
        "least": [],
        "rare": ["49 calls, under 50"],
        "wavering": ["stability 93.3%, under 95.0%"],
        "novel": ["no input was seen twice"],
        "flaky": ["2 calls, under 50", "stability 50.0%, under 95.0%", "pass^k lost in smoke"],
    }
    assert all(row["isCandidate"] == (not row["reasons"]) for row in rows)
    assert [{key: row[key] for key in row if key != "reasons"} for row in rows] == cli("show", folder, "--json").result[
        "radar"
    ]


@pytest.fixture
def studied(write):
    """In order of time, input x gives b, a, a, a; y gives nothing, then c; z gives d."""
    last = record("shop", "e4", start=40, steps=[step("pick", "x", "a", usd=8), step("pick", "z", "d", usd=64)])
    return write(
        last,
        last,
        record("shop", "e2", start=20, steps=[step("pick", "x", "b", usd=1, calls=5), step("pick", "y", usd=16)]),
        record(
            "shop",
            "e3",
            "outer",
            start=30,
            children=[child("c3", "flow", steps=[step("pick", "x", "a", usd=2, calls=2)])],
        ),
        # It started first, and came to the step last.
        record(
            "shop",
            "e1",
            steps=[
                step("pick", name, to, usd=usd, startedAt=at(50)) for name, to, usd in (("x", "a", 4), ("y", "c", 32))
            ],
        ),
        record("shop", "e5", steps=[step("pick", "x", "cached", calls=0), step("other", "x", "a", usd=128)]),
    )


def test_the_decision_table_gives_each_inputs_usual_decision(studied, cli):
    assert cli("radar", studied, "--step", "pick", "--json").result["decisions"] == [
        {
            "inputHash": "x",
            "decision": "a",
            "share": 0.75,
            "visits": 4,
            "decisions": 2,
            "spendUsd": 15,
            "exampleExecutionId": "c3",
        },
        {"inputHash": "y", "share": 0.5, "visits": 2, "decisions": 2, "spendUsd": 48, "exampleExecutionId": "e2"},
        {
            "inputHash": "z",
            "decision": "d",
            "share": 1,
            "visits": 1,
            "decisions": 1,
            "spendUsd": 64,
            "exampleExecutionId": "e4",
        },
    ]


def test_the_backtest_reuses_the_first_decision_over_all_inputs(studied, cli):
    result = cli("radar", studied, "--step", "pick", "--limit", "1", "--format", "json").result
    assert len(result["decisions"]) == 1
    assert result["backtest"] == {
        "inputs": 3,
        "savedCalls": 3 + 1,
        "savedModelCalls": (2 + 1 + 1) + 1,
        "savedUsd": (2 + 8 + 4) + 32,
        "differentAnswers": 3 + 1,
    }


def test_csv_is_the_table_alone_and_the_backtest_goes_beside_it(studied, cli):
    outcome = cli("radar", studied, "--step", "pick", "--format", "csv")
    assert list(csv.reader(io.StringIO(outcome.out)))[:3] == [
        ["inputHash", "decision", "share", "visits", "decisions", "spendUsd", "exampleExecutionId"],
        ["x", "a", "0.75", "4", "2", "15.0", "c3"],
        ["y", "", "0.5", "2", "2", "48.0", "e2"],
    ]
    assert "4 of 7 calls (5 model calls) and $46.00 of $127.00" in outcome.err


def test_a_table_that_is_cut_says_so(studied, cli):
    assert "the first 2 of 3 inputs" in cli("radar", studied, "--step", "pick", "--limit", "2").out


def test_a_step_must_be_named_beyond_doubt(write, cli):
    folder = write(record("shop", "s", steps=[step("pick")]), record("bank", "b", steps=[step("pick")]))
    for name, words in (("pick", "is in bank › flow, shop › flow"), ("pic", "did you mean pick?")):
        outcome = cli("radar", folder, "--step", name)
        assert outcome.status == 2
        assert words in outcome.err
    assert (
        cli("radar", folder, "--step", "pick", "--application", "bank", "--json").result["step"]["application"]
        == "bank"
    )


def test_the_amounts_say_when_they_leave_out_unpriced_calls(write, cli):
    spend = {"totalUsd": 0, "trace": [cost("new", 0, source="unpriced")]}
    folder = write(record("shop", "s", steps=visits("pick", 1), spend=spend))
    for options in ((), ("--step", "pick")):
        assert "1 call is unpriced in these inputs" in cli("radar", folder, *options).out
