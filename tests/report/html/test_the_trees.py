from meshhub.common import limits
from tests.report.html.pages import called, chain, failing, fan
from tests.support.records import at, call, child, origin, record


def rows_of(page):
    return page.all(".row")[1:]


def bars(row):
    return [(bar["x"], bar["width"]) for bar in row.all("rect")]


def roots(page):
    return [each["id"].rpartition(".")[2] for each in page.all(".tree")]


def test_a_tree_is_a_waterfall_and_each_row_keeps_its_own_spend(page_of):
    asked = call("k1", ("b", "b1"), tool="ask", startedAt=at(2), endedAt=at(8))
    inner = child("c1", usd=2, toolCalls=[call("k2", ("c", "gone")), call("k3", ("c", "no"), refused=True)])
    page = page_of(
        record("a", "a1", seconds=10, usd=7, toolCalls=[asked], children=[inner]),
        record("b", "b1", start=3, seconds=4, usd=5, status="failed", origin=origin("a", "a1", "k1")),
    )
    root, in_process, missing, refused, receiver = rows_of(page)
    assert (root.text, bars(root)) == ("a flow a1 finished ask 2.0 s 10.0 s $7.00", [("0.0%", "100.0%")])
    assert "in-process child" in in_process.text
    assert missing.text.startswith("c · gone (not exported)")
    assert refused.text.startswith("c · no (refused)")
    assert receiver.text == "b flow via ask · b1 began here: unknown failed 4.0 s $5.00"
    assert bars(receiver) == [("20.0%", "60.0%"), ("30.0%", "40.0%")]
    assert ["failed" in row.classes for row in rows_of(page)] == [False, False, False, True, True]
    assert page.one(".tree").one("summary").text.endswith("$12.00")


def test_a_folded_tree_names_a_failure_that_was_handled(page_of):
    page = page_of(*called("a", "b", "e", status="failed"))
    assert "finished unknown handled, in b" in page.one(".tree").one("summary").text


def test_a_tree_marks_the_step_where_its_failure_began_and_links_to_that_cause(page_of):
    page = page_of(*failing("e"))
    assert ["cause" in row.classes for row in rows_of(page)] == [False, True]
    assert "began here: model.unavailable at writer" in rows_of(page)[1].text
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
    assert page.all(".time")[-1].text == "Critical path 10.0 s other. slow took 80.0%."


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
    root, receiver = rows_of(page)
    assert (bars(root), bars(receiver)) == ([("20.0%", "80.0%")], [("0.0%", "10.0%")])
    assert "clock skew: starts 2.0 s before its caller" in receiver.text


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
    assert len(rows_of(page)) == limits.TREE_DEPTH
    assert "This tree has 2,000 executions" in page.one(".fall").text


def test_50000_calls_are_cut_with_a_notice(page_of):
    page = page_of(fan(50_000))
    assert len(rows_of(page)) == limits.TREE_NODES
    assert "1 execution and 50,000 stubs" in page.one(".fall").text
