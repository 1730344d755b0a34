"""`--keep` drops whole requests by their last activity, and nothing else ever drops one."""

from pathlib import Path

import pytest

from tests.history.nights import DAY, NOW, ids_of, manifest, night, stored, stored_ids
from tests.support.records import at, call, export, origin, record
from tests.support.spans import agent, span, trace, traces_file


def counts(result):
    return result["dropped"], result["leftOut"], result["requests"]


def test_a_request_stays_whole_while_any_of_it_is_recent(ingest):
    asked = [{"executionId": "waiting", "askedAt": at(25 * DAY)}]
    export(
        Path("files/long.jsonl"),
        record("shop", "early", toolCalls=[call("k", ("bank", "late"))]),
        record("bank", "late", start=25 * DAY, origin=origin("shop", "early", "k")),
        record("shop", "slow", seconds=25 * DAY),
        record("shop", "waiting", seconds=None, status="suspended", pauses=asked),
        record("shop", "just-too-old", start=20 * DAY - 1.001),
        record("shop", "just-recent", start=20 * DAY - 1),
    )
    ingest(night(1))
    ingest("files", night(2))
    result = ingest("files", "--keep", "10d", "--now", NOW)
    assert (counts(result), result["cutOff"]) == ((3, 0, 4), "2026-11-05T09:00:00.000Z")
    assert stored_ids() == ["early", "just-recent", "late", "slow", "waiting"]
    before = manifest()
    assert (counts(ingest("files", "--keep", "10d", "--now", NOW)), manifest()) == ((0, 0, 4), before)


@pytest.mark.long
def test_a_trace_stays_whole_too(ingest):
    late = (25 * DAY, 25 * DAY + 1)
    traces = (
        trace("kept", span(1, None, agent("a")), span(2, 1, at=late)),
        trace("old", span(1, None, agent("a")), span(2, 1)),
    )
    assert counts(ingest(traces_file("s.jsonl", *traces), "--keep", "10d", "--now", NOW)) == (0, 1, 1)
    assert stored("spans", "service") == [("kept",), ("kept",)]


def test_it_remembers_the_cut_off_and_leaves_out_what_comes_later_and_is_older(cli, ingest):
    ingest(night(1), night(25), night(26))
    ingest("files", "--keep", "10d", "--now", NOW)
    late = cli("ingest", night(2), night(3), night(4), night(27), "--into", "h", "--now", "2030-01-01")
    assert "left out 3 requests last active before 2026-11-05T09:00:00.000Z" in late.out
    longer = ingest(night(5), "--keep", "400d", "--now", NOW)
    assert (counts(longer), len(longer["warnings"]), stored_ids()) == ((0, 1, 3), 1, ids_of(25, 26, 27))


def test_dropping_over_half_needs_force(cli, ingest):
    ingest(night(1), night(2), night(25))
    before = manifest()
    refused = cli("ingest", "files", "--into", "h", "--keep", "10d", "--now", NOW)
    assert (refused.status, "would drop 2 of 3 requests" in refused.err, manifest()) == (2, True, before)
    assert counts(ingest("files", "--keep", "1h", "--now", NOW, "--force")) == (3, 0, 0)
    assert cli("show", "h", "--json").result["inputs"]["records"] == 0
