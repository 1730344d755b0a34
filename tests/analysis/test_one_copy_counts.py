"""Lines with one application, tenant and id are one execution; a window then takes it or leaves it whole."""

from pathlib import Path

import pytest

import meshhub
from tests.support.declared import eval_run, save
from tests.support.loading import asked, asked_of
from tests.support.records import at, call, export, origin, record, step


def file_that_counts(first, second):
    export(Path("1.jsonl"), record("app", "e", **first))
    export(Path("2.jsonl"), record("app", "e", **second))
    with meshhub.load(".") as hub:
        assert (hub.inputs.records, hub.inputs.duplicates) == (1, 1)
        return hub.tree("e").root.file


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        pytest.param({"seconds": None, "usd": 9}, {"seconds": -1}, id="any end beats none"),
        pytest.param({"endedAt": "2026-10-16T11:00:00+02:00", "usd": 9}, {"seconds": 1}, id="the later end"),
        pytest.param({"usd": 1}, {"usd": 2}, id="the greater spend"),
    ],
)
def test_the_better_copy_counts_in_either_order(worse, better):
    assert (file_that_counts(worse, better), file_that_counts(better, worse)) == ("2.jsonl", "1.jsonl")


def test_of_equal_copies_the_first_read_counts():
    assert file_that_counts({"status": "stopped"}, {"status": "failed"}) == "1.jsonl"


def test_another_tenant_or_application_is_another_execution():
    inputs = asked_of("inputs", record("a", "e"), record("b", "e"), record("a", "e", tenantId="t2"), record("a", "e"))
    assert (inputs["records"], inputs["duplicates"], inputs["files"][0]["count"]) == (3, 1, 4)


def test_nothing_of_an_extra_copy_shows():
    extra = {"steps": [step()], "toolCalls": [call("k", ("b", "1"))], "error": {"code": "limit.budget"}}
    paused = record("a", "e", seconds=None, status="paused", origin=origin("c", "1", "k"), **extra)
    with meshhub.load(export(Path("a.jsonl"), paused, record("a", "e"))) as hub:
        assert (hub.edges, hub.radar, hub.trees, hub.applications) == ([], [], [], ["a"])
        assert (hub.health[0].records.paused, hub.health[0].records.error_codes) == (0, {})


def test_an_id_alone_means_the_oldest_execution():
    records = record("a", "e", start=2), record("b", "e", start=1), record("a", "e", start=3, tenantId="t2")
    with meshhub.load(export(Path("a.jsonl"), *records)) as hub:
        found = hub.tree("e"), hub.tree("e", application="a"), hub.tree("e", tenant_id="t2")
        assert [each.root.started_at for each in found] == [at(1), at(2), at(3)]
        assert hub.tree("other") is None


def test_since_is_inclusive_and_until_exclusive():
    records = [record(f"at {start}", "e", start=start) for start in (0.999, 1, 1.999, 2)]
    assert asked_of("applications", *records, since=at(1), until="2026-10-16T11:00:02+02:00") == ["at 1", "at 1.999"]


def test_a_date_is_its_utc_midnight():
    records = [record(time, "e", startedAt=time) for time in ("2026-10-16T00:00:00Z", "2026-10-16T01:00:00+02:00")]
    assert asked_of("applications", *records, since="2026-10-16") == ["2026-10-16T00:00:00Z"]


def test_a_window_leaves_eval_runs_alone():
    save(Path("run.json"), eval_run("app"))
    assert len(asked("health", ".", since="2030-01-01")[0]["suites"]) == 1


def test_a_window_is_stated_and_marks_the_receivers_that_it_cuts_off(cli):
    caller = record("a", "1", toolCalls=[call("k", ("b", "2"))])
    export(Path("a.jsonl"), caller, record("b", "2", start=9, origin=origin("a", "1", "k")))
    shown = cli("show", ".", "--until", at(5), "--json")
    assert (shown.result["inputs"]["window"], shown.result["inputs"]["records"]) == ({"until": at(5)}, 1)
    assert f"window: executions that started before {at(5)}" in shown.err
    with meshhub.load(".", until=at(5)) as hub:
        assert hub.tree("1").root.calls[0].target.reason == "outside the window"
