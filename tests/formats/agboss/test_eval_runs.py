"""An eval run is read field by field, and only the latest run of a suite counts."""

from datetime import UTC, datetime
from itertools import permutations

import msgspec
import pytest

from meshhub.analysis.suites import latest_suites, pass_hat_k_by_workflow
from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.model.declared import EvalCase, EvalSummary
from tests.support.declared import eval_run
from tests.support.documents import changed, refusal


def read(*documents):
    return [read_eval_run(document, f"{number}.json") for number, document in enumerate(documents)]


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 5.0])
def test_every_known_format_is_read(version):
    [run] = read(eval_run("shop", passed=[3, 1, 0], schemaVersion=version, environment="ci", configHash=None))
    assert (run.application, run.application_version, run.suite, run.workflow) == ("shop", "1.0.0", "suite", "flow")
    assert (run.environment, run.config_hash) == ("ci", None)
    assert run.summary == EvalSummary(cases=3, pass_at_k=2, pass_hat_k=1, unstable=1)
    assert run.cases[1] == EvalCase("case-2", passed=1, runs=3, pass_at_k=True, pass_hat_k=False, is_unstable=True)


@pytest.mark.parametrize(("version", "advice"), [(0, ""), (6, ": upgrade meshhub")])
def test_another_format_is_refused(version, advice):
    assert refusal(read_eval_run, eval_run("a", schemaVersion=version)) == (
        f"[hub.input-schema] f.json: agboss.eval-run schemaVersion {version} is not supported; "
        f"this meshhub reads schemaVersion 1 to 5{advice}"
    )


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        ("suite", None, "is not a string"),
        ("runs", "3", "is not a number"),
        ("summary.passHatK", True, "is not a number"),
        ("summary.cases", 1.5, "is not a whole number"),
        ("cases[0].passHatK", 1, "is not a boolean"),
        ("endedAt", "2026-10-16T09:00:00", "is a time without a zone"),
        ("startedAt", "yesterday", "is not an ISO 8601 time"),
    ],
)
def test_a_mistyped_field_is_named(path, value, problem):
    said = refusal(read_eval_run, changed(eval_run("a"), path, value))
    assert said.startswith(f"[hub.input-schema] f.json: {path} {problem}")


@pytest.mark.parametrize("time", ["09:00:00Z", "11:00:00+02:00", "09:00:00.000000000Z", "03:30:00.0-05:30"])
def test_every_spelling_of_a_time_is_the_same_instant(time):
    [run] = read(eval_run("a", endedAt=f"2026-10-16T{time}"))
    assert run.ended_at == datetime(2026, 10, 16, 9, tzinfo=UTC)


def test_the_run_that_ended_last_counts_whatever_its_zone():
    earlier = eval_run("a", passed=[0], endedAt="2026-10-16T10:30:00+02:00")
    later = eval_run("a", passed=[3, 2, 0], endedAt="2026-10-16T04:00:00-05:00")
    for runs in permutations(read(earlier, later)):
        assert msgspec.to_builtins(latest_suites(runs)["a"]) == [
            {"suite": "suite", "workflow": "flow", "file": "1.json", "endedAt": "2026-10-16T09:00:00.000Z"}
            | {"cases": 3, "passAtK": 2, "passHatK": 1, "unstable": 1, "runs": 3}
        ]


def test_of_runs_that_ended_together_the_lower_pass_hat_k_counts():
    for runs in permutations(read(*(eval_run("a", passed=passed) for passed in ([3, 3], [1, 1], [3, 1])))):
        assert [suite.file for suite in latest_suites(runs)["a"]] == ["1.json"]


def test_suites_belong_to_their_application_and_sort_by_code_point():
    suites = latest_suites(read(eval_run("b", "a"), eval_run("b", "é"), eval_run("b", "Z"), eval_run("a", "a")))
    assert {name: [each.suite for each in own] for name, own in suites.items()} == {"a": ["a"], "b": ["Z", "a", "é"]}


def test_a_workflow_holds_pass_hat_k_only_if_the_latest_run_of_each_suite_does():
    runs = read(
        eval_run("a", "first", "mixed", passed=[3, 2]),
        eval_run("a", "second", "mixed"),
        eval_run("a", "third", "mended", passed=[0], ended=60),
        eval_run("a", "third", "mended", ended=61),
        eval_run("b", "first", "mixed"),
    )
    expected = {("a", "mixed"): False, ("a", "mended"): True, ("b", "mixed"): True}
    assert pass_hat_k_by_workflow(latest_suites(runs)) == expected
