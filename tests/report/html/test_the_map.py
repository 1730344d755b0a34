import cmath
import math
import random
import re
from itertools import combinations

import pytest

from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.drawing import draw
from tests.report.html.pages import called, ring
from tests.support.declared import a2a_export, a2a_import, eval_run, mcp_export, mcp_import, snapshot
from tests.support.records import call, record


def drawn(kind, names, pairs=()):
    arrows = [Arrow(*pair, 1000, "failing", "10%", ["1,000 calls · 100 failed", "p95 1.0 s"], "") for pair in pairs]
    return next(each for each in draw(dict.fromkeys(names, "no records"), arrows) if each.kind == kind)


def middle(arrow):
    points = [complex(*map(float, each.split(","))) for each in re.findall(r"-?\d+,-?\d+", arrow.path)]
    return (points[0] + 3 * points[1] + 3 * points[2] + points[3]) / 8


@pytest.mark.parametrize("length", [2, 20, 40, 200])
def test_boxes_go_clockwise_in_name_order_and_never_overlap(length):
    for count in (*range(1, 27), 59, 60, 61, 150):
        drawing = drawn("ring", [f"{n:0{length}}" for n in range(count)])
        width, height = drawing.box_width, drawing.box_height
        assert all(abs(a.x - b.x) > width or abs(a.y - b.y) > height for a, b in combinations(drawing.boxes, 2))
        left, top, across, down = drawing.view
        assert all(
            left <= box.x <= left + across - width and top <= box.y <= top + down - height for box in drawing.boxes
        )
        turns = [
            cmath.phase(complex(box.x + width / 2, box.y + height / 2) * 1j) % math.tau for box in drawing.boxes[1:]
        ]
        assert turns == sorted(turns)


@pytest.mark.parametrize("count", [2, 5, 12, 60])
def test_the_two_arrows_of_a_pair_lie_apart(count):
    names = [f"{n:040}" for n in range(count)]
    for other in names[1:]:
        there, back = drawn("ring", names, [(names[0], other), (other, names[0])]).arrows
        assert abs(middle(there) - middle(back)) > 10


@pytest.mark.parametrize(("count", "first"), [(12, "ring"), (13, "flow")])
def test_the_flow_is_shown_first_past_a_dozen(count, first):
    assert draw({f"a{n}": "" for n in range(count)}, [])[0].kind == first


def test_the_flow_runs_from_entry_points_to_the_most_depended_on():
    pairs = [("web", "orders"), ("app", "orders"), ("orders", "stock"), ("stock", "db"), ("web", "db")]
    x = {box.name: box.x for box in drawn("flow", ["app", "db", "orders", "stock", "web"], pairs).boxes}
    assert x["app"] == x["web"] < x["orders"] < x["stock"] < x["db"]


@pytest.mark.parametrize("kind", ["ring", "flow"])
@pytest.mark.parametrize("count", [1, 3, 8, 12, 40, 200])
def test_no_box_or_label_covers_another_whatever_the_calls(kind, count):
    chance, names = random.Random(count), [f"application-{n}" for n in range(count)]
    drawing = drawn(kind, names, sorted({tuple(chance.choices(names, k=2)) for _ in range(2 * count)}))
    size = complex(drawing.box_width, drawing.box_height)
    shapes = [(complex(box.x, box.y) + size / 2, size) for box in drawing.boxes]
    shapes += [(label.centre, label.size) for label in drawing.labels]
    assert len(shapes) > count
    for (one, its), (other, others) in combinations(shapes, 2):
        apart, needed = one - other, (its + others) / 2
        assert abs(apart.real) >= needed.real or abs(apart.imag) >= needed.imag


def test_arrows_say_what_they_are_in_words(page_of):
    page = page_of(
        snapshot("a", imports=[a2a_import("b", used_by=[]), a2a_import("c", "gone", client="other")]),
        snapshot("d", imports=[mcp_import("b")]),
        record("d", "e0", toolCalls=[call("k")]),
        snapshot("b", exports=[a2a_export(), mcp_export()]),
        snapshot("c"),
        *called("a", "c", "e1"),
        *called("c", "a", "e2", call_status="failed"),
        *called("c", "c", "e3"),
    )
    assert {each.text: each.classes - {"edge"} for each in page.all(".edge")} == {
        "a → b: declared": {"declared"},
        "a → c: incompatible, 1 call": {"observed", "incompatible"},
        "c → a: 1 call · 1 failed, p95 1.0 s": {"observed", "failing"},
        "d → b: 1 MCP call": {"observed"},
        "c → c: 1 call, p95 1.0 s": {"observed"},
    }


def test_boxes_show_health_by_a_sign_and_link_to_their_views(page_of):
    page = page_of(
        *(snapshot("a"), record("b", "e1"), record("c", "e2", status="failed"), eval_run("d", passed=[0])),
        *(snapshot("e", imports=[a2a_import("f")]), snapshot("f"), record("e", "e3"), record("f", "e4")),
    )
    boxes = page.all(".map")[0].all(".box")
    assert [(each.one(".sign").text, each.one(".words").text, "undescribed" in each.classes) for each in boxes] == [
        ("?", "no records", False),
        ("✓", "0.0% failed", True),
        ("!", "100.0% failed", True),
        ("!", "lost pass^k", True),
        ("×", "broken contract", False),
        ("×", "broken contract", False),
    ]
    assert [page.one(each["href"]).one("h1").text for each in boxes] == list("abcdef")


def test_among_many_the_busiest_entry_points_come_first_even_if_others_call_them(page_of):
    names = [f"app{n:02}" for n in range(14)]
    busy = [record("app07", f"outside{n}") for n in range(300)]
    shared = [each for n in (1, 3, 5) for each in called(names[n], "app10", f"shared{n}")]
    boxes = page_of(*ring(names), *busy, *shared, options=["--trees", 0]).all(".map")[0].all(".box")
    left = {box.one(".name").text: int(re.search(r"-?\d+", box["transform"])[0]) for box in boxes}
    assert left["app07"] == min(left.values()) < left["app06"]
    marks = {box.one(".name").text: [each.text for each in box.all(".role")] for box in boxes}
    assert (marks["app07"], marks["app10"], marks["app12"]) == (["↘ 301 in"], ["4 callers"], [])


def test_names_that_differ_only_in_punctuation_have_their_own_views(page_of):
    names = ["a b", "a.b", "a_20_b", "a_b"]
    page = page_of(*map(snapshot, names))
    assert [page.one(box["href"]).one("h1").text for box in page.all(".map")[0].all(".box")] == names


def test_500_applications_keep_every_box_and_arrow(page_of):
    maps = page_of(*ring([f"application-{n:03}" for n in range(500)]), options=["--trees", 0]).all(".map")
    assert [(len(each.all(".box")), len(each.all(".edge"))) for each in maps] == [(500, 502)] * 2
