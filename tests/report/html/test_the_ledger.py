from tests.support.records import call, origin, record

DAY = 86_400


def costing(*lines, untraced=0):
    """Of (model, dollars, cost source)."""
    trace = [
        {"caller": "agent", "model": model, "inputTokens": 10, "outputTokens": 1, "costUsd": usd, "costSource": source}
        for model, usd, source in lines
    ]
    return {"totalUsd": sum(line["costUsd"] for line in trace) + untraced, "trace": trace}


def amounts(page, key):
    table = page.one(f"#spend.{key}")
    return {row[0].split(" 1")[0].split(" 2")[0]: row[-1] for row in table.rows()} | {"": table.one("tfoot").text}


def test_every_table_has_the_same_total_and_a_bill_counts_once(page_of, tmp_path):
    (tmp_path / "teams.toml").write_text('[applications.b]\nteam = "payments"\n')
    caller = costing(("small", 1, "provider"), ("a2a:b", 3, "tool"), ("a2a:far", 5, "tool"))
    page = page_of(
        record("a", "e1", "checkout", spend=caller, toolCalls=[call("k", ("b", "e2"))]),
        record("b", "e2", spend=costing(("large", 3, None)), origin=origin("a", "e1", "k")),
        record("b", "e3", "nightly", start=2 * DAY, spend=costing(("large", 4, None), untraced=7)),
        options=["--config", "teams.toml"],
    )
    total = {"": "Total $20.00"}
    assert amounts(page, "application") == {"b": "$14.00", "a": "$6.00"} | total
    assert amounts(page, "team") == {"payments": "$14.00", "No team": "$6.00"} | total
    assert amounts(page, "entry") == {"nightly b": "$11.00", "checkout a": "$9.00"} | total
    parts = {"Unmatched bills": "$5.00", "Untraced": "$7.00"}
    assert amounts(page, "model") == {"large": "$7.00", "small": "$1.00"} | parts | total
    assert page.one("#peak").one(".chart")["data-values"] == "$9.00||$11.00"
    assert page.one(".lead").text.startswith("The peak day was 2026-10-18 : $11.00 . b spent most")


def test_an_unpriced_call_is_never_shown_as_free(page_of):
    page = page_of(
        record("a", "e1", spend=costing(("new", 0, "unpriced"))),
        record("b", "e2", start=DAY, spend=costing(("old", 2, None))),
    )
    assert amounts(page, "application") == {"b": "$2.00", "a": "unpriced", "": "Total at least $2.00"}
    assert "Spend at least $2.00" in page.one("#overview").text
    assert "$0.00" not in page.one("#app.a").text + page.one("#app.a").all(".chart")[-1]["data-values"]


def test_a_long_period_has_several_days_to_a_bar_and_loses_no_spend(page_of):
    page = page_of(*(record("a", f"e{day}", start=day * DAY, usd=1) for day in (0, 1, 179)))
    chart = page.one("#peak").one(".chart")
    assert chart["data-values"].split("|") == ["$2.00", *[""] * 88, "$1.00"]
    assert "per 2 days" in chart.text
