"""`meshhub tree` prints the whole tree as text, and a bounded one as JSON."""

from pathlib import Path

import pytest

from meshhub.common import limits
from tests.support.places import DEMO
from tests.support.records import call, child, export, origin, record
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
    ]


def test_which_execution_is_meant(cli, mesh):
    def root(*arguments):
        return cli("tree", *arguments, mesh, "--json").result["root"]["application"]

    assert [root("quiet"), root("b"), root("b", "--application", "other")] == ["shop", "shop", "other"]
    assert root("b", "--tenant", "second") == "other"
    outcome = cli("tree", "nope", mesh, "--json", "--since", "2026-01-01")
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value")
    assert "no execution nope is among the records that started from 2026-01-01" in outcome.error["message"]


def test_the_window_and_the_skipped_lines_are_stated(cli, mesh):
    Path("bad.jsonl").write_text(mesh.read_text().splitlines()[2] + "\nnot json\n")
    arguments = ("tree", "s", ".", "--until", "2026-10-16T09:00:30Z", "--skip-bad-lines")
    lines = cli(*arguments).out.splitlines()
    assert lines[4] == "│  └─ ask (succeeded) → bank · b (outside the window)"
    assert lines[-2:] == [
        "Only records that started before 2026-10-16T09:00:30.000Z.",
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
    lines = cli("tree", "e1999", file).out.splitlines()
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
    lines = cli("tree", "e", file).out.splitlines()
    assert (len(lines), lines[-1]) == (50_002, "└─ tool (succeeded) → b · r49999 (not exported)")
    result = cli("tree", "e", file, "--json").result
    assert (result["stubs"], result["truncated"], len(result["root"]["calls"])) == (50_000, True, limits.TREE_NODES - 1)


def test_the_example_in_the_manual(cli):
    command, _, printed = code_blocks("sql.md", "console")[0].partition("\n")
    assert cli("tree", command.split()[3], DEMO).out == printed
