"""`meshhub failures`, and the calls that a broken contract gets refused."""

import csv

from tests.support.contract_meshes import bank, shop
from tests.support.places import DEMO
from tests.support.records import at, call, error, origin, record, step

DOWN = error("step.failed", "model.unavailable")
INVALID = error("tool.failed", "mesh.invalid-input")


def failed(application, execution_id, why, **fields):
    return record(application, execution_id, status="failed", error=why, **fields)


def test_a_cause_two_applications_down_counts_once(cli, write):
    hub = write(
        failed("a", "1", DOWN, toolCalls=[call("k", ("b", "2"), status="failed", error=DOWN)]),
        failed(
            "b", "2", DOWN, toolCalls=[call("k", ("c", "3"), status="failed", error=DOWN)], origin=origin("a", "1", "k")
        ),
        failed("c", "3", DOWN, steps=[step("writer", error=DOWN)], origin=origin("b", "2", "k"), start=2),
    )
    place = {"application": "c", "code": "model.unavailable", "workflow": "flow", "component": "writer"}
    extent = {"requests": 1, "executions": 3, "firstAt": at(0), "lastAt": at(2), "entryApplications": ["a"]}
    victims = {"who": [], "hit": {"tenants": 1, "users": 0}}
    assert cli("failures", hub, "--json").result["causes"] == [place | extent | {"examples": ["3"]} | victims]
    assert "c: model.unavailable in writer failed 1 request, which came in at a\n" in cli("show", hub).out
    assert "it says model.unavailable" in cli("failures", hub).out
    posted = cli("failures", hub, "--format", "markdown").out + cli("show", hub, "--format", "markdown").out
    assert posted.count("model.unavailable in writer") >= 2 and "it says" not in posted


def test_a_failure_that_was_handled_is_not_to_blame(cli, write):
    hub = write(
        failed("a", "1", error("limit.budget"), toolCalls=[call("k", ("b", "2"), status="failed", error=DOWN)]),
        failed("b", "2", DOWN, origin=origin("a", "1", "k")),
    )
    rows = csv.DictReader(cli("failures", hub, "--format", "csv").out.splitlines())
    assert [(row["application"], row["code"], row["requests"]) for row in rows] == [
        ("a", "limit.budget", "1"),
        ("b", "model.unavailable", "0"),
    ]
    assert "Always handled" in cli("failures", hub).out
    first = cli("failures", hub, "--limit", "1").out
    assert "model.unavailable" not in first and "--limit all" in first


def test_no_failure(cli, small):
    assert cli("failures", small).out.startswith("No execution failed\n")


def test_no_records_is_not_no_failures_and_no_spend(cli, write):
    hub = write(shop())
    assert cli("failures", hub).out.startswith("No executions, so failures are not known\n")
    assert cli("spend", hub).out.startswith("No executions, so spend is not known\n")


def calling(outcomes):
    """A record of the shop each minute: `.` succeeds, `r` is refused and fails, `h` is refused, `t` and `l` fail."""
    made = {
        ".": {},
        "r": {"status": "failed", "refused": True, "error": INVALID},
        "h": {"status": "failed", "refused": True, "error": INVALID},
        "t": {"status": "timed-out"},
        "l": {"status": "failed", "refused": True, "error": error("limit.hops")},
    }
    return [
        record("shop", f"s{n}", start=60 * n, toolCalls=[call(f"k{n}", ("bank", f"b{n}"), **made[sign])])
        | ({"status": "failed", "error": INVALID} if sign == "r" else {})
        for n, sign in enumerate(outcomes)
    ]


def ran(version, minute):
    return record("bank", version, start=60 * minute) | {"application": {"name": "bank", "version": version}}


def test_refused_calls_are_told_from_other_failures_and_tied_to_the_version(cli, write):
    hub = write(
        shop(), bank("region", version="3.0.0"), *calling(".tl.rhr"), ran("1.0.0", 3), ran("2.0.0", 5), ran("3.0.0", 9)
    )
    ends = {"consumer": "shop", "producer": "bank", "contract": "client", "producerVersion": "2.0.0", "since": at(240)}
    counts = {"calls": 7, "callsSince": 3, "refused": 3, "otherFailures": 2, "requests": 2}
    shown = cli("show", hub, "--json").result["refusals"]
    assert shown == [ends | counts | {"codes": ["mesh.invalid-input"], "examples": ["s6", "s4", "s5"]}]
    lines = cli("show", hub).out.splitlines()
    assert (
        lines[4]
        == "bank 2.0.0, since 16 Oct 09:04: refuses shop's calls (mesh.invalid-input), 3 of 3; 2 requests failed"
    )
    assert not any(line.startswith("bank: mesh.invalid-input") for line in lines)


def test_a_stray_refusal_is_not_the_start_of_the_break(cli, write):
    hub = write(shop(), bank("region", version="2.0.0"), *calling(".r" + "." * 20 + "r" * 10))
    (found,) = cli("failures", hub, "--json").result["refusals"]
    assert (found["since"], found["refused"], found["callsSince"]) == (at(60 * 22), 10, 10)
    assert found["producerVersion"] == "2.0.0"


def test_a_break_that_refuses_some_calls_begins_with_the_first(cli, write):
    (found,) = cli("failures", write(shop(), bank("region"), *calling("....r...r...r...r")), "--json").result[
        "refusals"
    ]
    assert (found["since"], found["refused"], found["callsSince"]) == (at(240), 4, 13)


def test_without_a_broken_contract_or_a_refusal_there_is_no_evidence(cli, write):
    assert cli("failures", write(shop(), bank(), *calling("r")), "--json").result["refusals"] == []
    assert cli("failures", write(shop(), bank("region"), *calling(".t"), to="b"), "--json").result["refusals"] == []


def test_show_as_markdown_has_what_the_terminal_has(cli):
    text, posted = cli("show", DEMO).out.splitlines(), cli("show", DEMO, "--format", "markdown")
    assert posted.out.startswith(f"### mesh{text[0]}\n") and posted.err == ""
    assert f"- {text[4]}\n" in posted.out and text[4].startswith("billing 1.10.0, since 15 Oct")
    assert "#### Needs attention" in posted.out and "| billing | 1.10.0 | 44 |" in posted.out
