"""`meshhub tree` prints the whole tree as text, and a bounded one as JSON."""

import re
from pathlib import Path

import pytest

from meshhub.common import limits
from tests.support.places import DEMO
from tests.support.records import at, call, child, cost, error, export, origin, record, step
from tests.support.spans import agent, span, trace, trace_id, traces_file
from tests.views.asking import code_blocks


@pytest.fixture
def mesh(cli):
    calls = [call("r", ("bank", "no"), status="failed", refused=True), call("x", ("far\x1b[2J", "f"))]
    paying = child("c", "pay", toolCalls=[call("k", ("bank", "b"), tool="ask")])
    return export(
        Path("in.jsonl"),
        record("shop", "s", usd=2, children=[child("quiet"), paying], toolCalls=calls, origin=origin("web", "w", "q")),
        record("bank", "b", start=60, status="failed", error={"code": "limit.budget"}, origin=origin("shop", "c", "k")),
        record("other", "b", start=70, tenantId="second"),
    )


def test_the_text(cli, mesh):
    assert cli("tree", "b", mesh).out.splitlines() == [
        "3 executions · 2 stubs · 3 applications · started 2026-10-16T09:00:00.000Z",
        "called by web · w",
        "shop › flow · s · finished · 1.0 s · $2.00",
        "├─ child shop › pay · c · finished · $0.00",
        "│  └─ ask (succeeded) → bank › flow · b · failed (limit.budget) · 1.0 s · $0.00  ←",
        "├─ tool (failed) → bank · no (refused)",
        r"└─ tool (succeeded) → far\x1b[2J · f (not exported)",
        "whole request: $2.00",
        "critical path: 1.0 s other; most in shop (1.0 s)",
        "handled: bank · limit.budget in flow (b)",
    ]


def test_the_critical_path_is_marked_and_the_root_cause_comes_last(cli):
    def timed(start, end):
        return {"startedAt": at(start), "endedAt": at(end)}

    down = error("step.failed", "model.unavailable")
    calls = [
        call("q", ("quick", "q"), **timed(1, 2)),
        call("s", ("slow", "s"), status="failed", error=down, **timed(1, 9)),
    ]
    unpriced = {"totalUsd": 0, "trace": [cost("new", 0, source="unpriced")]}
    steps = [step("writer", error=down, **timed(2, 8))]
    file = export(
        Path("in.jsonl"),
        record("shop", "top", seconds=10, usd=1, toolCalls=calls, status="failed", error=down),
        record("quick", "q", start=1, origin=origin("shop", "top", "q"), spend=unpriced),
        record(
            "slow",
            "s",
            start=1.5,
            seconds=7,
            origin=origin("shop", "top", "s"),
            status="failed",
            error=down,
            steps=steps,
        ),
    )
    assert cli("tree", "top", file).out.splitlines()[2:] == [
        "├─ tool (succeeded) → quick › flow · q · finished · 1.0 s · unpriced",
        "└─ tool (failed) → slow › flow · s · failed (step.failed) · 7.0 s · $0.00 · on the critical path",
        "whole request: at least $1.00",
        "critical path: 6.0 s in models, 1.0 s in tools, 3.0 s other; most in slow (8.0 s)",
        "waiting: tool took 8.0 s, but slow ran for only 7.0 s; the other 1.0 s passed before or after that,"
        " as in a queue, a cold start or the network",
        "root cause: slow · model.unavailable in writer (s): it says model.unavailable",
    ]


def test_a_wait_under_a_tenth_of_the_request_is_not_told(cli):
    calls = [call("s", ("slow", "s"), startedAt=at(1), endedAt=at(9))]
    receiver = record("slow", "s", start=1.5, seconds=7.5, origin=origin("shop", "top", "s"))
    text = cli(
        "tree", "top", export(Path("in.jsonl"), record("shop", "top", seconds=10, toolCalls=calls), receiver)
    ).out
    assert "on the critical path" in text and "waiting" not in text


def test_the_start_of_an_id_will_do_if_only_one_has_it(cli):
    records = [record("a", each) for each in ("ab", "abc1", "abc2", "x%y")]
    file = export(Path("in.jsonl"), *records, record("b", "abc3", children=[child("inner")]))

    def root(*arguments):
        return cli("tree", *arguments, file, "--json").result["root"]["executionId"]

    assert [root("ab"), root("x"), root("inn"), root("abc", "--application", "b")] == ["ab", "x%y", "abc3", "abc3"]
    assert cli("tree", "x", file).out.splitlines()[1].endswith("←")
    assert "several execution ids start with abc: abc1, abc2, abc3\n" in cli("tree", "abc", file).err
    assert [cli("tree", each, file).status for each in ("abc", "%", "")] == [2, 2, 2]


def test_which_execution_is_meant(cli, mesh):
    def root(*arguments):
        return cli("tree", *arguments, mesh, "--json").result["root"]["application"]

    assert [root("quiet"), root("b"), root("b", "--application", "other")] == ["shop", "shop", "other"]
    assert root("b", "--tenant", "second") == "other"
    outcome = cli("tree", "nope", mesh, "--json", "--since", "2026-01-01")
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value")
    assert "no execution nope is among the executions that started from 2026-01-01" in outcome.error["message"]


def test_the_window_and_the_skipped_lines_are_stated(cli, mesh):
    Path("bad.jsonl").write_text(mesh.read_text().splitlines()[2] + "\nnot json\n")
    arguments = ("tree", "s", ".", "--until", "2026-10-16T09:00:30Z", "--skip-bad-lines")
    lines = cli(*arguments).out.splitlines()
    assert lines[4] == "│  └─ ask (succeeded) → bank · b (outside the window)"
    assert lines[-2:] == [
        "Only executions that started before 2026-10-16T09:00:30.000Z.",
        "Skipped 1 bad line: bad.jsonl (1).",
    ]
    result = cli(*arguments, "--json").result
    assert (result["window"], result["skippedLines"]) == ({"until": "2026-10-16T09:00:30.000Z"}, 1)
    assert "truncated" not in result


def test_a_chain_of_2000(cli):
    chain = (
        record(f"a{n % 2}", f"e{n}", toolCalls=[call("k")], origin=origin(f"a{1 - n % 2}", f"e{n - 1}", "k"))
        for n in range(2000)
    )
    file = export(Path("in.jsonl"), *chain)
    lines = cli("tree", "e1999", file).out.splitlines()[:-2]
    assert len(lines) == 2002 and max(map(len, lines)) < 160
    assert lines[-1].strip().startswith("[depth 1999] tool (succeeded) → a1 › flow · e1999")
    result = cli("tree", "e1999", file, "--json").result
    assert (result["executions"], result["truncated"], str(result).count("'execution'")) == (
        2000,
        True,
        limits.TREE_DEPTH,
    )


def test_50000_calls(cli):
    file = export(Path("in.jsonl"), record("a", "e", toolCalls=[call(f"k{n}", ("b", f"r{n}")) for n in range(50_000)]))
    lines = cli("tree", "e", file).out.splitlines()[:-2]
    assert (len(lines), lines[-1]) == (50_002, "└─ tool (succeeded) → b · r49999 (not exported)")
    result = cli("tree", "e", file, "--json").result
    assert (result["stubs"], result["truncated"], len(result["root"]["calls"])) == (50_000, True, limits.TREE_NODES - 1)


def test_the_example_in_the_manual(cli):
    command, _, printed = code_blocks("failures.md", "console")[0].partition("\n")
    assert cli("tree", command.split()[3], DEMO).out == printed


@pytest.mark.long
@pytest.mark.parametrize(("start_ms", "end_ms", "shown"), [(0.1, 12.7, "13 ms"), (0.7, 13.2, "12 ms")])
def test_a_duration_is_the_same_as_on_the_critical_path_and_on_the_page(cli, start_ms, end_ms, shown):
    # Each end is rounded to a millisecond. Truncating them would give 12 ms in the first case and 13 in the second.
    only = span(1, attributes=agent("desk"), at=(start_ms / 1000, end_ms / 1000))
    path = traces_file("t.jsonl", trace("desk", only))
    text = cli("tree", trace_id("desk"), path).out
    assert f"finished · {shown} ·" in text and f"most in desk ({shown})" in text
    cli("show", path, "--html", "page.html")
    assert set(re.findall(r"\b1[23] ms", Path("page.html").read_text("utf-8"))) == {shown}
