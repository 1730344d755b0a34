"""Receivers hang under their calls; the page gets the trees that matter most, cut to a size that it can draw."""

from pathlib import Path

import meshhub
from meshhub.common import limits
from tests.support.loading import asked_of
from tests.support.records import at, call, child, export, origin, record


def loaded(*records):
    return meshhub.load(export(Path("a.jsonl"), *records), cache=False)


def outline(node):
    """Like `1(child() k>2() j>9:refused)`."""
    if hasattr(node, "reason"):
        return f"{node.execution_id}:{node.reason}"
    below = [*map(outline, node.children), *(f"{each.key}>{outline(each.target)}" for each in node.calls)]
    return f"{node.execution_id}({' '.join(below)})"


def outlines(*records):
    with loaded(*records) as hub:
        return [outline(hub.tree(each.root_execution_id).root) for each in hub.trees]


def test_a_receiver_hangs_under_the_key_in_the_execution_and_application_that_it_names():
    caller = record("a", "1", toolCalls=[call("j"), call("k", status="timed-out")])
    assert outlines(
        caller,
        record("b", "2", origin=origin("a", "1", "k")),
        record("b", "3", origin=origin("other", "1", "k")),
        record("b", "4", origin=origin("a", "other", "k")),
        record("b", "5", origin=origin("a", "1", "other")),
    ) == ["1(k>2())", "3()", "4()", "5()"]


def test_several_receivers_of_one_call_come_oldest_first():
    receivers = [
        record("b", name, start=start, origin=origin("a", "1", "k")) for name, start in [("x", 2), ("z", 1), ("y", 1)]
    ]
    assert outlines(record("a", "1", toolCalls=[call("k", ("b", "x"))]), *receivers) == ["1(k>y() k>z() k>x())"]


def test_an_answered_call_with_no_receiver_of_that_application_is_a_stub():
    calls = [call("j", ("b", "8"), refused=True), call("k", ("b", "9"))]
    found = outlines(record("a", "1", toolCalls=calls), record("c", "2", origin=origin("a", "1", "k")))
    assert found == ["1(j>8:refused k>2() k>9:not exported)"]


def test_only_the_children_on_the_way_to_a_call_are_part_of_a_tree():
    inner = [child("idle", toolCalls=[call("local")]), child("calls", toolCalls=[call("k")])]
    caller = record("a", "1", children=[child("quiet"), child("way", children=inner)])
    assert outlines(caller, record("b", "2", origin=origin("a", "calls", "k"))) == ["1(way(calls(k>2())))"]


def test_the_oldest_record_on_a_cycle_is_its_root():
    def called_by(caller, own, start):
        return record(f"app{own}", own, start=start, toolCalls=[call("k")], origin=origin(f"app{caller}", caller, "k"))

    cycle = called_by("3", "1", 5), called_by("1", "2", 4), called_by("2", "3", 6)
    older_but_not_on_it, its_own_caller = called_by("3", "4", 0), called_by("5", "5", 9)
    assert outlines(*cycle, older_but_not_on_it, its_own_caller) == ["2(k>3(k>4() k>1(k>2:cycle)))", "5(k>5:cycle)"]


def test_a_tree_is_listed_if_it_crosses_applications_or_was_called_oldest_first():
    trees = asked_of(
        "trees",
        record("a", "alone"),
        record("a", "inward", toolCalls=[call("k", ("a", "9"))]),
        record("a", "crosses", start=2, toolCalls=[call("k", ("b", "9"))]),
        record("a", "was called", start=1, origin=origin("a", "gone", "k")),
    )
    assert [each["rootExecutionId"] for each in trees] == ["was called", "crosses"]


def test_applications_come_depth_first_with_the_stubs_last():
    calls, children = [call("s", ("stub", "9")), call("k")], [child("c", toolCalls=[call("k")])]
    assert asked_of(
        "trees",
        record("root", "1", toolCalls=calls, children=children),
        record("by-root", "2", origin=origin("root", "1", "k")),
        record("via-child", "3", start=9, origin=origin("root", "c", "k"), toolCalls=[call("k")]),
        record("deep", "4", origin=origin("via-child", "3", "k"), toolCalls=[call("k", ("by-root", "8"))]),
    ) == [
        {
            "rootExecutionId": "1",
            "application": "root",
            "applications": ["root", "via-child", "deep", "by-root", "stub"],
            "executions": 5,
            "stubs": 2,
        }
    ]


def test_a_root_whose_call_is_missing_names_its_caller():
    with loaded(record("b", "2", usd=0.5, origin=origin("a", "1", "k"))) as hub:
        tree = hub.tree("2")
    assert (tree.called_by.application, tree.called_by.execution_id, tree.applications) == ("a", "1", ["b"])
    assert (tree.root.started_at, tree.root.ended_at, tree.root.spend_usd) == (at(0), at(1), 0.5)


def calling(name, to="b", call_status="succeeded", **fields):
    return record("a", name, toolCalls=[call(name, (to, "9"), status=call_status)], **fields)


def preferred(hub, most):
    return [tree.root.execution_id for tree in hub._dataset.forest.preferred(most).values()]


def test_failed_trees_are_preferred_then_the_slowest_and_the_costliest():
    failed = calling("failed", status="failed", seconds=2), calling("timed out", call_status="timed-out")
    with loaded(calling("dull"), calling("costly", usd=9), calling("slow", seconds=9), *failed) as hub:
        assert preferred(hub, None) == preferred(hub, 99) == ["failed", "timed out", "slow", "costly", "dull"]
        assert (preferred(hub, 3), preferred(hub, 0)) == (["failed", "timed out", "slow"], [])


def test_a_few_of_many_trees_are_the_slowest_and_the_costliest_in_turn():
    """Tree n takes n seconds, and costs more the quicker it is."""
    with loaded(*(calling(str(n), seconds=n, usd=30 - n) for n in range(1, 30))) as hub:
        assert preferred(hub, 5) == ["29", "1", "28", "2", "27"]


def test_the_costliest_tree_is_that_of_the_costliest_request():
    receiver = record("b", "9", usd=9, origin=origin("a", "costly below", "costly below"))
    with loaded(calling("slow", seconds=9), calling("costly on top", usd=5), calling("costly below"), receiver) as hub:
        assert preferred(hub, 2) == ["slow", "costly below"]


def test_the_trees_drawn_cover_every_edge_where_their_number_allows():
    failed = [calling(f"failed {seconds}", status="failed", seconds=seconds) for seconds in (3, 2, 1)]
    both = record("a", "both", toolCalls=[call("j", ("b", "9")), call("k", ("c", "9"))])
    with loaded(*failed, both) as hub:
        assert (preferred(hub, 2), preferred(hub, 1)) == (["failed 3", "both"], ["both"])


def test_a_chain_of_two_thousand_is_counted_whole_and_drawn_to_the_stated_depth():
    chain = [
        record(
            f"app{n % 2}",
            f"e{n}",
            toolCalls=[call(f"k{n}")],
            origin=origin(f"app{1 - n % 2}", f"e{n - 1}", f"k{n - 1}"),
        )
        for n in range(2000)
    ]
    with loaded(*chain) as hub:
        [drawn] = hub._dataset.forest.preferred(None).values()
        assert (hub.tree("e1999").root.execution_id, hub.tree("e1999").truncated) == ("e0", None)
        assert [each.executions for each in hub.trees] == [2000]
    assert (drawn.truncated, drawn.executions, outline(drawn.root).count("(")) == (True, 2000, limits.TREE_DEPTH)


def test_fifty_thousand_calls_are_counted_whole_and_drawn_to_the_stated_size():
    caller = record("a", "1", toolCalls=[call(f"k{n}", ("b", f"b{n}")) for n in range(50_000)])
    with loaded(caller, record("b", "b49999", status="failed", origin=origin("a", "1", "k49999"))) as hub:
        [drawn] = hub._dataset.forest.preferred(None).values()
        assert [each.calls for each in hub.edges] == [50_000]
    assert (drawn.truncated, drawn.executions, drawn.stubs) == (True, 2, 49_999)
    assert (len(drawn.root.calls), drawn.root.calls[-1].target.status) == (limits.TREE_NODES - 1, "failed")
