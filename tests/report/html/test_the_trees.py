import re

import pytest

from meshhub.common import limits
from tests.report.html.pages import called, chain, failing, fan
from tests.support.records import at, call, child, cost, origin, record, step


def rows_of(page):
    return page.all(".row")[1:]


def bars(row):
    """Its whole time, and then the stretches of it that are on the critical path."""
    return [(bar["x"], bar["width"]) for bar in row.all("rect")]


def outline(page):
    """The rows that are in view, each indented as it is drawn."""
    rows = [row for row in rows_of(page) if "plumbing" not in row.classes]
    depths = (int(name[1:]) for row in rows for name in row.classes if re.fullmatch(r"d\d+", name))
    return ["  " * depth + row.text for depth, row in zip(depths, rows, strict=True)]


def roots(page):
    return [each["id"].rpartition(".")[2] for each in page.all(".tree")]


def test_a_tree_is_a_waterfall_and_each_row_keeps_its_own_spend(page_of):
    asked = call("k1", ("b", "b1"), tool="ask", startedAt=at(2), endedAt=at(8))
    inner = child("c1", usd=2, toolCalls=[call("k2", ("c", "gone")), call("k3", ("c", "no"), refused=True)])
    page = page_of(
        record("a", "a1", seconds=10, usd=7, toolCalls=[asked], children=[inner]),
        record("b", "b1", start=3, seconds=4, usd=5, status="failed", origin=origin("a", "a1", "k1")),
    )
    assert outline(page) == [
        "a flow finished 10.0 s $7.00",
        "  tool ask 6.0 s",
        "    wait before b began the network or a queue 1.0 s",
        "    b flow failed 4.0 s $5.00 began here: unknown",
        "    wait after b ended the network or a queue 1.0 s",
        "  a child-flow finished in-process child $2.00",
        "    tool tool",
        "      c · gone (not exported)",
        "    tool tool",
        "      c · no (refused)",
    ]
    root, _, _, receiver, *_ = rows_of(page)
    assert bars(root) == [("0.0%", "100.0%"), ("0.0%", "20.0%"), ("80.0%", "20.0%")]
    assert bars(receiver) == [("30.0%", "40.0%")]
    assert [number for number, row in enumerate(rows_of(page)) if "failed" in row.classes] == [3, 9]
    assert page.one(".tree").one("summary").text.endswith("$12.00")


def test_a_folded_tree_names_a_failure_that_was_handled(page_of):
    page = page_of(*called("a", "b", "e", status="failed"))
    assert "finished unknown handled, in b" in page.one(".tree").one("summary").text


def test_a_tree_marks_the_step_where_its_failure_began_and_links_to_that_cause(page_of):
    page = page_of(*failing("e"))
    assert page.one(".cause").text == "model writer $0.00 began here: model.unavailable"
    notice = page.one(".fall").one(".notice")
    assert notice.text == "Root cause model.unavailable in back › flow › writer"
    assert page.one(notice.all("a")[0]["href"]).tag == "tr"


def test_of_two_calls_side_by_side_the_one_that_ended_last_is_on_the_critical_path(page_of):
    calls = [call(name, (name, name), startedAt=at(1), endedAt=at(end)) for name, end in (("quick", 3), ("slow", 9))]
    page = page_of(
        record("a", "a1", seconds=10, toolCalls=calls),
        record("quick", "quick", start=1, seconds=2, origin=origin("a", "a1", "quick")),
        record("slow", "slow", start=1, seconds=8, origin=origin("a", "a1", "slow")),
    )
    assert [row.one("b").text for row in rows_of(page) if "critical" in row.classes] == ["a", "slow"]
    assert page.all(".time")[-1].text == "Critical path slow took 80.0%. Longest: slow 8.0 s, a 2.0 s."


def test_a_records_steps_name_their_models_and_hold_their_calls_children_and_pauses(page_of):
    def timed(start, end):
        return {"startedAt": at(start), "endedAt": at(end)}

    used = {"spend": {"totalUsd": 3, "calls": 2, "inputTokens": 1200, "outputTokens": 30}}
    steps = [
        step("begin", kind="workflow-start", calls=0, **timed(0, 0)),
        step("agent", decision="route:save", usd=1, **timed(0, 1)),
        step("agent", **timed(1, 6)) | used,
        step("save", kind="workflow", calls=0, **timed(6, 10)),
    ]
    page = page_of(
        record(
            "a",
            "e",
            seconds=10,
            spend={"totalUsd": 4, "trace": [cost("small", 1), cost("large", 2), cost("large", 1)]},
            steps=steps,
            toolCalls=[call("k", tool="pay", **timed(2, 5))],
            children=[child("c", steps=[step("write", kind="action", calls=0, **timed(7, 9))])],
            pauses=[{"executionId": "e", "askedAt": at(3), "resolvedAt": at(4), "resolution": "approved"}],
        )
    )
    assert outline(page.one("#trees")) == [
        "a flow finished 10.0 s $4.00",
        "  model agent small → save 1.0 s $1.00",
        "  model agent large ×2 5.0 s 1,200 → 30 $3.00",
        "    tool pay 3.0 s",
        "      wait waiting for a person 1.0 s",
        "  step save 4.0 s",
        "    a child-flow finished in-process child 2.0 s $0.00",
        "      step write 2.0 s",
    ]
    assert page.one("#trees").one(".plumbing").text == "step begin <1 ms"


def test_past_the_room_for_steps_a_tree_has_its_executions_and_says_so(page_of, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_DETAIL_ROWS", 2)
    first, second = page_of(*failing("e1"), *failing("e2", start=5)).all(".tree")
    assert [len(rows_of(each)) for each in (first, second)] == [4, 2]
    assert ["room only for its executions" in each.text for each in (first, second)] == [False, True]
    assert second.one(".cause").text.startswith("back flow failed via tool")


def test_a_cause_gets_its_example_before_any_other_tree_even_if_it_called_nobody(page_of):
    alone = record("c", "alone", status="failed", error={"code": "limit.budget"})
    page = page_of(*called("a", "b", "slow", seconds=9), alone, options=["--trees", 1])
    assert roots(page) == ["alone"]
    assert "0 of 1 tree drawn, 1 left out" in page.one("#trees").text


def test_clock_skew_is_drawn_as_recorded_and_named(page_of):
    page = page_of(
        record("a", "a1", start=2, seconds=8, toolCalls=[call("k", ("b", "b1"))]),
        record("b", "b1", start=0, seconds=1, origin=origin("a", "a1", "k")),
    )
    root, _, receiver = rows_of(page)
    assert (bars(root)[0], bars(receiver)[0]) == (("20.0%", "80.0%"), ("0.0%", "10.0%"))
    assert "clock skew: starts 2.0 s before its call" in receiver.text


def test_a_root_that_was_called_names_its_caller_and_may_have_no_end(page_of):
    page = page_of(record("b", "b1", seconds=None, status="paused", origin=origin("a", "a1", "k")))
    assert "called by a · a1" in page.one(".fall").text
    assert "open" in rows_of(page)[0].one("rect").classes


def test_the_trees_drawn_are_the_failed_the_slowest_and_one_for_each_edge(page_of):
    records = [
        *called("a", "b", "plain", seconds=2, usd=1),
        *called("a", "b", "slow", seconds=9),
        *called("a", "b", "failed", status="failed"),
        *called("a", "c", "rare"),
    ]
    page = page_of(*records, options=["--trees", 3])
    assert roots(page) == ["failed", "slow", "rare"]
    assert "3 of 4 trees drawn, 1 left out" in page.one("#trees").text
    assert "0 of 4 trees drawn, 4 left out" in page_of(*records, options=["--trees", 0]).one("#trees").text


def test_200_trees_are_drawn_unless_all_are_asked_for_and_json_lists_every_one(page_of, cli):
    records = [each for n in range(201) for each in called("a", "b", f"e{n}")]
    assert len(roots(page_of(*records))) == 200
    assert len(roots(page_of(*records, options=["--trees", "all"]))) == 201
    assert len(cli("show", "hub", "--html", "page.html", "--trees", 1, "--json").result["trees"]) == 201


def test_a_chain_of_2000_is_cut_with_a_notice(page_of):
    page = page_of(*chain(2000))
    assert len(rows_of(page)) == limits.TREE_NODES
    assert "It has 2,000 executions. 3,499 of its 3,999 rows are left out" in page.one(".fall").text


@pytest.mark.long
def test_50000_calls_are_cut_with_a_notice(page_of):
    page = page_of(fan(50_000))
    assert len(rows_of(page)) == limits.TREE_NODES
    assert "1 execution and 50,000 stubs" in page.one(".fall").text
