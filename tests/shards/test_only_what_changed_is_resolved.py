"""A shard is resolved again only if its own rows changed, the window cuts it, or another shard has news for it."""

from pathlib import Path

import pytest

import meshhub
from meshhub.shards import regrouping
from tests.shards.cutting import UNCUT, shards_of
from tests.shards.days import _a_shard_a_day, caller, days_of, receiver, save, save_days, trees, whole_trees  # noqa: F401
from tests.shards.inputs import DAY
from tests.support.files import settle
from tests.support.loading import use_blocks_of
from tests.support.records import START, at, record
from tests.support.spans import CLIENT, SERVER, span, trace, traces_file

pytestmark = pytest.mark.usefixtures("_a_shard_a_day")


@pytest.fixture(autouse=True)
def _a_part_a_file(monkeypatch):
    """Small files that are read together would share a part, and so change together."""
    use_blocks_of(monkeypatch, 1000)


def test_a_file_that_is_added_changed_or_removed(resolved):
    save_days(0, 2, 4)
    assert (trees(), days_of(resolved)) == (whole_trees(0, 2, 4), [0, 2, 4])
    save_days(6)
    assert (trees(), days_of(resolved)) == (whole_trees(0, 2, 4, 6), [6])
    save("day-2", caller(2), receiver(2, status="failed"))
    assert (trees(), days_of(resolved)) == (whole_trees(0, 2, 4, 6), [2])
    Path("hub/day-0.jsonl").unlink()
    assert (trees(), days_of(resolved)) == (whole_trees(2, 4, 6), [])


def test_a_receiver_that_comes_weeks_late_joins_the_shard_of_its_caller(resolved):
    save_days(0, 4)
    save("day-2", caller(2))
    trees()
    resolved.clear()
    save("late", receiver(2, late=30))
    with meshhub.load("hub") as hub:
        assert hub.sql("select count(*) from tree_executions").fetchall() == [(6,)]
    assert days_of(resolved) == [2]


def test_new_rows_are_planned_without_reading_the_rows_of_other_shards(monkeypatch):
    save_days(0, 2, 4)
    trees()
    read, plan_shards = [], regrouping.plan_shards

    def noting(engine, parts, *others, **options):
        read.append(sum(each.records_and_spans for each in parts))
        return plan_shards(engine, parts, *others, **options)

    monkeypatch.setattr(regrouping, "plan_shards", noting)
    save_days(6)
    assert (trees(), read) == (whole_trees(0, 2, 4, 6), [2])


def test_new_records_redo_only_the_newest_few_and_share_a_shard_with_them(resolved):
    with shards_of(16 * 2 * 170):  # A sixteenth of a shard is two records.
        save("first", *(record("desk", f"early-{number}", start=number * 60) for number in range(40)))
        trees()
        for minute in (40, 41, 42):
            resolved.clear()
            save(f"minute-{minute}", record("desk", f"late-{minute}", start=minute * 60))
            trees()
            assert [job.shard.first_us / 10**6 - START.timestamp() for job in resolved] == [38 * 60]


def test_a_window_opens_only_the_shards_within_it(resolved):
    save_days(0, 2, 4, 6)
    assert (trees(since=at(DAY), until=at(5 * DAY)), days_of(resolved)) == (whole_trees(2, 4), [2, 4])
    assert (trees(since=at(3 * DAY)), days_of(resolved)) == (whole_trees(4, 6), [6])


def test_a_window_resolves_again_only_the_shard_that_it_cuts(resolved):
    save_days(0, 4)
    save("day-2", caller(2), receiver(2, late=0.001))
    trees()
    resolved.clear()
    with meshhub.load("hub", since=at(2 * DAY + 1)) as hub:
        assert hub.inputs.records == 3
    assert days_of(resolved) == [2]


@pytest.mark.long
def test_an_address_that_only_another_shard_saw_answer(resolved):
    stock = {"http.request.method": "POST", "server.address": "10.0.0.7", "server.port": 80}

    def request(name, day, *spans):
        times = (day * DAY, day * DAY + 1)
        own = [span(1, service="desk", at=times), *(make(times) for make in spans)]
        settle(traces_file(f"hub/{name}.jsonl", trace(name, *own)))

    def edges():
        with shards_of(1500), meshhub.load("hub") as hub:
            return [(each.from_, each.to, each.calls, each.failed_calls) for each in hub.edges]

    Path("hub").mkdir()
    request("down", 0, lambda times: span(2, 1, stock, kind=CLIENT, service="desk", at=times, error="refused"))
    request("quiet", 2, lambda times: span(2, 1, service="desk", at=times))
    assert edges() == []
    resolved.clear()
    request(
        "up",
        4,
        lambda times: span(2, 1, stock, kind=CLIENT, service="desk", at=times),
        lambda times: span(3, 2, {"http.request.method": "POST"}, kind=SERVER, service="stock", at=times),
    )
    assert edges() == [("desk", "stock", 2, 1)]
    assert days_of(resolved) == [0, 4]


def test_traces_whose_ids_differ_only_at_the_front_are_not_one_group(resolved):
    lines = [trace("desk", span(1, at=(day * DAY, day * DAY + 1), traceId=f"{day + 1:016x}{7:016x}")) for day in (0, 2)]
    with meshhub.load(traces_file("spans.jsonl", *lines)) as hub:
        assert hub.inputs.records == 2
    assert days_of(resolved) == [0, 2]


def test_an_uncut_hub_that_is_refreshed_leaves_none_of_its_old_facts_on_disk(monkeypatch):
    monkeypatch.setattr("meshhub.shards.startup.MOST_WEIGHT_IN_MEMORY", 0)
    save_days(0)
    with shards_of(UNCUT), meshhub.load("hub") as older:
        assert len(older.trees) == 1
        save_days(2)
        with older.refreshed() as newer:
            older.close()
            assert len(newer.trees) == 2
            assert len(list(Path("tmp").rglob("*own_spend*"))) == 1
