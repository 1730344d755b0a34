"""`meshhub spend` ends with the month's forecast, and with what could be saved."""

from pathlib import Path
from random import Random

import pytest

from tests.support.loading import asked, asked_of
from tests.support.records import at, call, cost, export, origin, record, step
from tests.support.spans import agent, chat, span, trace, traces_file

HOUR, DAY = 3600, 86400


def on(day, hour=9):
    """Seconds from the start of the made-up records to this day of October 2026, which begins on a Thursday."""
    return (day - 16) * DAY + (hour - 9) * HOUR


def daily(days, usd=lambda day: 10, application="desk"):
    return [record(application, f"{application}{day}", start=on(day), usd=usd(day)) for day in days]


def paying(name, lines, **fields):
    spend = {"totalUsd": sum(line["costUsd"] for line in lines), "calls": len(lines), "trace": lines}
    return record("desk", name, spend=spend, **fields)


def lines_of(cli, records, *options):
    """What `spend` prints, with one space between columns."""
    out = cli("spend", export(Path("r.jsonl"), *records), *options).out
    return [" ".join(line.split()) for line in out.splitlines()]


@pytest.mark.parametrize(
    ("days", "usd", "spent", "expected"),
    [
        (range(1, 8), lambda day: 10, 70, 310),
        (range(-20, 3), lambda day: 10, 20, 310),  # September gives the rate, and is no part of the bill
        (range(1, 17), lambda day: 1 if day % 7 in (3, 4) else 10, 124, 229),  # 22 weekdays, and 9 days of weekends
        (range(1, 21), lambda day: 10 if day <= 10 else 30, 400, 730),
        (range(1, 32), lambda day: 10, 310, 310),
    ],
)
def test_the_rest_of_the_month_goes_as_the_last_week_did(days, usd, spent, expected):
    forecast = asked_of("forecast", *daily(days, usd))
    assert (forecast["month"], forecast["spentUsd"], forecast["expectedUsd"]) == ("2026-10", spent, expected)
    assert spent <= forecast["lowUsd"] <= expected <= forecast["highUsd"]


@pytest.mark.long
def test_the_range_holds_what_a_noisy_month_comes_to():
    """It is meant to hold about 19 months in 20."""
    held = 0
    for seed in range(8):
        chance = Random(seed)
        bill = {day: round(chance.uniform(5, 15), 2) for day in range(1, 32)}
        forecast = asked_of("forecast", *daily(range(1, 15), bill.get))
        held += forecast["lowUsd"] <= sum(bill.values()) <= forecast["highUsd"]
        assert forecast["highUsd"] < 2 * forecast["lowUsd"]
    assert held >= 7


@pytest.mark.parametrize(
    ("days", "options", "why"),
    [
        (range(1, 7), (), "it takes 7 days of executions, and these cover 6"),
        (range(2, 20), (), "the executions begin on 2026-10-02, after the month does"),
        (range(-9, 20), ("--since", at(on(1, 6))), "the window begins after 2026-10 does"),
    ],
)
def test_the_text_says_why_there_is_no_forecast(cli, days, options, why):
    assert f"No forecast: {why}." in lines_of(cli, daily(days), *options)
    assert "forecast" not in cli("spend", "r.jsonl", "--json", *options).result


def test_a_forecast_follows_the_focus_and_says_at_least(cli):
    unpriced = paying("u", [cost("new", 0, source="unpriced")], start=on(3))
    records = [*daily(range(1, 11)), *daily(range(4, 11), lambda day: 1, "billing"), unpriced]
    assert lines_of(cli, records)[-1] == "2026-10 at least $107.00 at least $338.00 -"
    assert cli("spend", "r.jsonl", "--json", "--application", "billing").result["forecast"]["expectedUsd"] == 28


def test_a_failed_request_counts_whole_and_a_handled_failure_not_at_all():
    failed = {"status": "failed"}
    bill = {"totalUsd": 5, "trace": [cost("a2a:billing", 3, source="tool"), cost("big", 2)]}
    records = [
        record("desk", "lost", spend=bill, toolCalls=[call("k1", ("billing", "b1"))], **failed),
        record("billing", "b1", usd=3, origin=origin("desk", "lost", "k1")),
        record("desk", "saved", usd=80, toolCalls=[call("k2", ("billing", "b2"), status="failed")]),
        record("billing", "b2", usd=9, origin=origin("desk", "saved", "k2"), **failed),
        record("orders", "under-a-hundredth", usd=0.9, **failed),
    ]
    assert asked_of("savings", *records) == [
        {
            "kind": "failed-requests",
            "application": "desk",
            "workflow": "flow",
            "usd": 5,
            "executions": 1,
            "examples": ["lost"],
        }
    ]


def test_a_loop_counts_from_past_the_usual_number_of_calls():
    usual = [paying(f"u{n}", [cost("big", 1)] * 2, start=n * DAY) for n in range(10)]
    three_times = paying("three-times", [cost("big", 1)] * 6)
    growing = paying("growing", [cost("big", usd) for usd in range(1, 8)])
    untraced = record("desk", "untraced", spend={"totalUsd": 20, "calls": 10})
    (loops,) = asked_of("savings", *usual, three_times, growing, untraced)
    assert (loops["kind"], loops["executions"], loops["examples"]) == ("loops", 2, ["growing", "untraced"])
    assert (loops["usd"], loops["monthlyUsd"]) == (3 + 4 + 5 + 6 + 7 + 16, 41 * 3)


def cached_hours(share_in, seed=0):
    """Ten days of hourly calls at $10 a million tokens in, $1 if cached, and $40 out, with each one's input tokens."""
    chance, records, tokens = Random(seed), [], {}
    for hour in range(240):
        tokens[hour], out = 10 * chance.randrange(100, 900), chance.randrange(50, 500)
        cached = round(tokens[hour] * share_in(hour, chance))
        usd = ((tokens[hour] - cached) * 10 + cached + out * 40) / 1e6
        line = cost("big", usd, tokens=tokens[hour]) | {"outputTokens": out, "cacheReadTokens": cached}
        records.append(paying(f"h{hour}", [line], start=hour * HOUR))
    return records, tokens


@pytest.mark.parametrize("lost", [range(150, 240), range(100, 160)])
def test_a_lost_cache_is_priced_at_the_rate_that_it_had(lost):
    records, tokens = cached_hours(lambda hour, _: 0 if hour in lost else 0.6)
    (saving,) = asked_of("savings", *records)
    assert (saving["kind"], saving["step"], saving["executions"]) == ("lost-cache", "agent", len(lost))
    assert saving["usd"] == pytest.approx(sum(tokens[hour] for hour in lost) * 0.6 * 9 / 1e6)
    assert saving["examples"] == [f"h{hour}" for hour in lost[:-4:-1]]


@pytest.mark.parametrize("share_in", [lambda _, chance: chance.choice((0, 0.9)), lambda hour, _: 0.6 * (hour > 100)])
def test_a_cache_that_hits_by_chance_or_began_to_hit_lost_nothing(share_in):
    assert asked_of("savings", *cached_hours(share_in)[0]) == []


def test_a_lost_cache_in_traces_with_calls_that_are_all_alike():
    def request(hour):
        used = chat(1000, 10, cost=0.5) if hour >= 20 else chat(1000, 10, cost=0.2, cache_read_input_tokens=800)
        when = (hour * HOUR, hour * HOUR + 1)
        return span(2 * hour + 1, None, agent("clerk"), at=when), span(2 * hour + 2, 2 * hour + 1, used, at=when)

    path = traces_file("t.jsonl", trace("desk", *(each for hour in range(30) for each in request(hour))))
    assert [(each["step"], each["usd"]) for each in asked("savings", path)] == [("clerk", pytest.approx(10 * 0.3))]


def test_a_radar_candidate_is_a_saving_and_a_headline_only_from_a_hundredth_of_the_bill(cli):
    visits = [record("desk", f"v{n}", usd=1, steps=[step("router", "h", "route:a", usd=1)]) for n in range(60)]
    (saving,) = asked_of("savings", *visits, record("desk", "rest", usd=5840))
    assert (saving["kind"], saving["step"], saving["usd"]) == ("repeated-inputs", "router", 59)
    assert "Radar candidate" in cli("show", "records.jsonl").out
    assert asked_of("savings", *visits, record("desk", "rest", usd=5841)) == []
    assert "Radar candidate" not in cli("show", "records.jsonl").out


def test_every_form_ends_with_the_same_savings(cli):
    records = [*daily(range(1, 11)), record("desk", "lost", start=on(5), usd=20, status="failed")]
    assert lines_of(cli, records)[-1] == "desk › flow 1 request that failed $20.00 16.7% $60.00"
    assert "$20.00" in cli("spend", "r.jsonl", "--format", "markdown").out.replace("\\", "").splitlines()[-1]
    spend, show = (cli(command, "r.jsonl", "--json").result for command in ("spend", "show"))
    assert (spend["savings"], spend["forecast"]) == (show["savings"], show["forecast"])
    query = "select usd, expected_usd from savings, forecast"
    assert cli("sql", "r.jsonl", "-c", query, "--format", "csv").out.split()[1] == "20.0,390.0"


def test_people_get_the_newest_days_in_order_and_programs_the_dearest_first(cli):
    lines = lines_of(cli, daily(range(1, 6), lambda day: (9, 1, 2, 5, 3)[day - 1]), "--by", "day", "--limit", "3")
    table = lines[lines.index("By day") + 2 :][:4]
    assert [line.split("$")[0].strip() for line in table] == ["(2 earlier)", "2026-10-03", "2026-10-04", "2026-10-05"]
    assert "$10.00" in table[0]
    rows = cli("spend", "r.jsonl", "--by", "day", "--json").result["rows"]
    assert [row["usd"] for row in rows] == [9, 5, 3, 2, 1]


def test_markdown_that_must_be_cut_keeps_the_newest_days(cli):
    records = [each for number in range(40) for each in daily(range(-20, 21), application=f"application-{number}-")]
    lines = lines_of(cli, records, "--by", "day,application", "--limit", "all", "--format", "markdown")
    days = [line.replace("\\", "")[2:12] for line in lines if line.startswith("| 2026") and "application" in line]
    assert days == sorted(days) and days[-1] == "2026-10-20" and 100 < len(days) < len(records)


def test_the_largest_numbers_and_the_latest_time_break_nothing(cli):
    line = cost("big", 1e15, tokens=10**15) | {"cacheReadTokens": 10**15}
    huge = record("desk", "huge", status="failed", spend={"totalUsd": 1e15, "calls": 10**15, "trace": [line]})
    last = record("desk", "last", seconds=None, startedAt="9999-12-31T23:00:00Z", spend={"totalUsd": 1, "calls": 1})
    result = cli("show", export(Path("r.jsonl"), huge, last), "--json").result
    assert (result["savings"][0]["usd"], result["forecast"]["month"]) == (1e15, "9999-12")
