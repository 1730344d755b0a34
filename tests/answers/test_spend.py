"""`meshhub spend` counts each dollar once, and `diff` says why spend and failures moved."""

from pathlib import Path

import pytest

from tests.support.records import call, cost, error, origin, record


def spent(usd, *trace):
    return {"totalUsd": usd, "trace": trace}


@pytest.fixture
def hub(write):
    """a spends $0.10 on a model and $0.05 untraced, and is billed by b, which has records, and by c, which has none."""
    bills = cost("a2a:b", 0.6, source="tool"), cost("a2a:c", 0.25, source="tool")
    of_b = cost("large", 0.55), cost("search", 0.05, source="tool"), cost("new", 0, source="unpriced")
    return write(
        record("a", "1", "checkout", spend=spent(1, cost("small", 0.1), *bills), toolCalls=[call("k", ("b", "2"))]),
        record("b", "2", "quote", spend=spent(0.6, *of_b), origin=origin("a", "1", "k")),
    )


def grouped(cli, hub, key, *options):
    result = cli("spend", hub, "--by", key, "--json", *options).result
    assert result["totalUsd"] == 1
    return [(row.get(key), row["usd"]) for row in result["rows"]]


def test_the_parts_and_the_groupings(cli, hub):
    parts = {"modelsUsd": 0.65, "toolsUsd": 0.05, "unmatchedBillsUsd": 0.25, "untracedUsd": 0.05}
    doubts = {"unpricedCalls": 1, "possibleOverlapUsd": 0}
    assert cli("show", hub, "--json").result["spend"] == {"totalUsd": 1} | parts | doubts
    assert grouped(cli, hub, "application") == [("b", 0.6), ("a", 0.4)]
    assert grouped(cli, hub, "model") == [("large", 0.55), (None, 0.35), ("small", 0.1), ("new", 0)]
    assert grouped(cli, hub, "entry") == [("checkout", 1)]
    Path("teams.toml").write_text('[applications.b]\nteam = "pricing"\n')
    assert grouped(cli, hub, "team", "--config", "teams.toml") == [("pricing", 0.6), (None, 0.4)]


def test_an_amount_with_an_unpriced_call_says_so(cli, hub):
    shown = cli("show", hub).out
    assert "spend: at least $1.00; 1 call is unpriced\n" in shown and "at least $0.6000" in shown
    table = cli("spend", hub, "--by", "model").out
    assert table.startswith("Spend: at least $1.00\n")
    assert table.splitlines()[-1].split() == ["new", "unpriced", "-", "1", "unpriced"]


def test_a_total_that_may_count_twice_reads_about(cli, write):
    above = record("a", "1", spend=spent(3, cost("a2a:b", 3, source="tool")), toolCalls=[call("k", ("b", "2"))])
    shown = cli("spend", write(above, record("c", "3", usd=2, origin=origin("b", "2", "k")))).out
    assert shown.startswith("Spend: about $5.00\n") and "Up to $2.00 may count twice" in shown


def test_the_rows_past_the_limit_are_summed(cli, hub):
    assert cli("spend", hub, "--limit", "1").out.splitlines()[-1].split() == ["(1", "more)", "$0.4000", "40.0%"]


def test_several_keys_as_csv_and_an_unknown_one(cli, hub):
    assert cli("spend", hub, "--by", "entry, workflow", "--by", "day", "--format", "csv").out.splitlines() == [
        "entry_application,entry,workflow,day,usd,share,executions,unpriced_calls",
        "a,checkout,quote,2026-10-16,0.6,0.6,1,1",
        "a,checkout,checkout,2026-10-16,0.4,0.4,1,0",
    ]
    refused = cli("spend", hub, "--by", "modle")
    assert refused.status == 2 and "did you mean model?" in refused.err


def test_diff_splits_a_change_in_spend(cli, write):
    def runs(count, tokens, usd, fee):
        lines = cost("m", usd, tokens=tokens), cost("search", fee, source="tool")
        return [record("a", f"e{n}", spend=spent(usd + fee, *lines)) for n in range(count)]

    # Twice the executions, each with three times the tokens, at twice the price, and $1 more in fees.
    old, new = write(*runs(2, 1000, 1, 1), to="old"), write(*runs(4, 3000, 6, 2), record("b", "1", usd=5), to="new")
    a, b = cli("diff", old, new, "--json").result["spend"]
    parts = [f"{name}Usd" for name in ("old", "new", "change", "executions", "tokens", "price", "other")]
    assert [[each[part] for part in parts] for each in (a, b)] == [[4, 32, 28, 4, 8, 12, 4], [0, 5, 5, 5, 0, 0, 0]]
    assert "(all) $4.00 $37.00 +$33.00 +$9.00 +$24.00" in " ".join(cli("diff", old, new).out.split())


def test_diff_lists_the_causes_that_are_new_or_grew(cli, write):
    def runs(size, **failures):
        codes = [code for code, count in failures.items() for _ in range(count)]
        failed = [record("a", f"f{n}", status="failed", error=error(code)) for n, code in enumerate(codes)]
        return failed + [record("a", f"e{n}") for n in range(size - len(codes))]

    old, new = write(*runs(50, same=5, grew=1, gone=3), to="old"), write(*runs(100, same=10, grew=30, new=1), to="new")
    found = cli("diff", old, new, "--json").result["causes"]
    assert [(it["cause"]["code"], it["isNew"], it["old"]["count"], it["new"]["count"]) for it in found] == [
        ("grew", False, 1, 30),
        ("new", True, 0, 1),
    ]
    shown = cli("diff", old, new).out
    assert "grew, beyond chance" in shown and "new, could be chance" in shown
