"""A model step is a candidate once it has often given the same decision for the same input."""

from pathlib import Path

import pytest

from tests.support.declared import eval_run, save
from tests.support.loading import asked, asked_of
from tests.support.records import child, export, record, step


def rows(*steps):
    return asked_of("radar", record("app", "e", steps=list(steps)))


def habit(name, usual, other=0, usd=0):
    return [step(name, decision="route:a", usd=usd)] * usual + [step(name, decision="route:b", usd=usd)] * other


def test_a_visit_is_an_agent_or_router_that_called_a_model():
    found = rows(step("a", calls=3), step("a", calls=0, usd=5), step("r", kind="router"), step("x", kind="action"))
    assert [(each["component"], each["kind"], each["calls"], each["spendUsd"]) for each in found] == [
        ("a", "agent", 1, 0),
        ("r", "router", 1, 0),
    ]


def test_stability_is_over_repeated_inputs_and_no_decision_is_a_decision():
    visits = [("h", None), ("h", None), ("h", "a"), ("i", "a"), ("i", "b"), ("once", "a")]
    assert rows(*(step("agent", *each, usd=0.5) for each in visits)) == [
        {"application": "app", "workflow": "flow", "component": "agent", "kind": "agent", "executions": ["e"]}
        | {"calls": 6, "spendUsd": 3, "repeatedInputs": 2, "repeatedCalls": 5}
        | {"stability": 3 / 5, "score": 3 * (3 / 5), "isCandidate": False}
        | {"failedCalls": 0, "savedUsd": 1.5, "cautions": ["few-repeats"]}
    ]


def test_with_no_repeated_input_there_is_no_stability_and_no_score():
    [row] = rows(*(step(input_hash=str(number), usd=1) for number in range(60)))
    assert ("stability" in row, row["score"], row["isCandidate"]) == (False, 0, False)


def test_a_candidate_needs_fifty_visits_and_95_percent():
    found = rows(*habit("49", 49), *habit("50", 50), *habit("57 of 60", 57, 3), *habit("56 of 59", 56, 3))
    assert [each["component"] for each in found if each["isCandidate"]] == ["50", "57 of 60"]


def test_candidates_come_first_then_higher_scores_then_names():
    found = rows(*habit("a", 2, usd=1), *habit("B", 2, usd=1), *habit("rich", 2, usd=9), *habit("sure", 50))
    assert [each["component"] for each in found] == ["sure", "rich", "B", "a"]


def test_the_latest_run_of_each_suite_of_the_workflow_can_veto():
    flows = ["broken", "mended", "untested"]
    export(Path("a.jsonl"), *(record("app", flow, flow, steps=habit("agent", 50)) for flow in flows))
    runs = [
        eval_run("app", "s1", "broken"),
        eval_run("app", "s2", "broken", passed=(3, 2)),
        eval_run("app", "s3", "mended", passed=(0,), ended=1),
        eval_run("app", "s3", "mended", ended=2),
        eval_run("other", "s4", "untested", passed=(0,)),
    ]
    for number, run in enumerate(runs):
        save(Path(f"{number}.json"), run)
    assert [(each["workflow"], each.get("passHatK"), each["isCandidate"]) for each in asked("radar", ".")] == [
        ("mended", True, True),
        ("untested", None, True),
        ("broken", False, False),
    ]


def test_the_first_twenty_executions_are_listed_and_a_child_has_its_own_workflow():
    def nested(name, workflow, *children):
        return child(name, workflow, steps=[step(), step()], children=list(children))

    family = [nested("c", "flow", nested("b", "flow")), nested("own", "inner"), nested("a", "flow")]
    later = [record("app", f"e{n}", start=n, steps=[step()]) for n in range(30, 0, -1)]
    found = asked_of("radar", *later, record("app", "z", steps=[step()], children=family))
    assert {each["workflow"]: each["executions"] for each in found} == {
        "flow": ["z", "c", "b", "a", *(f"e{n}" for n in range(1, 17))],
        "inner": ["own"],
    }


@pytest.mark.parametrize(
    ("failed", "repeated", "once", "cautions"),
    [
        (30, 30, 30, []),
        (31, 30, 30, ["failing"]),
        (0, 30, 31, ["few-repeats"]),
        (0, 20, 0, []),
        (0, 19, 0, ["few-repeats"]),
        (60, 2, 58, ["failing", "few-repeats"]),
    ],
)
def test_cautions_stand_beside_the_rule_for_candidates(failed, repeated, once, cautions):
    visits = [step(input_hash=each, usd=0.25) for each in ["same"] * repeated + list(map(str, range(once)))]
    [row] = rows(*(each | {"error": {"code": "step.failed"}} for each in visits[:failed]), *visits[failed:])
    assert (row["cautions"], row["failedCalls"], row["savedUsd"]) == (cautions, failed, (repeated - 1) / 4)
    assert row["isCandidate"] == (repeated + once >= 50)
