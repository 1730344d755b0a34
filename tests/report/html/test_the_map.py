import cmath
import math
from itertools import combinations

import pytest

from meshhub.report.html.map.arrows import Arrow
from meshhub.report.html.map.drawing import draw
from tests.report.html.pages import called, ring
from tests.support.declared import a2a_export, a2a_import, eval_run, snapshot
from tests.support.records import record


def arrow(caller, receiver):
    return Arrow(caller, receiver, 1, "observed", "1", ["1 call"], "")


def middle(drawn):
    points = [complex(*map(float, each.lstrip("MC").split(","))) for each in drawn.path.split()]
    return (points[0] + 3 * points[1] + 3 * points[2] + points[3]) / 8


@pytest.mark.parametrize("length", [2, 20, 40, 200])
def test_boxes_go_clockwise_in_name_order_and_never_overlap(length):
    for count in (*range(1, 27), 59, 60, 61, 150):
        drawing = draw([f"{n:0{length}}" for n in range(count)], [])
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
        there, back = draw(names, [arrow(names[0], other), arrow(other, names[0])]).arrows
        assert abs(middle(there) - middle(back)) > 10


def test_arrows_say_what_they_are_in_words(page_of):
    page = page_of(
        snapshot("a", imports=[a2a_import("b", used_by=[]), a2a_import("c", "gone", client="other")]),
        snapshot("b", exports=[a2a_export()]),
        snapshot("c"),
        *called("a", "c", "e1"),
        *called("c", "a", "e2", call_status="failed"),
        *called("c", "c", "e3"),
    )
    assert {each.text: each.classes - {"edge"} for each in page.all(".edge")} == {
        "a → b: declared": {"declared"},
        "a → c: incompatible, 1 call, p95 1.0 s": {"observed", "incompatible"},
        "c → a: 1 call · 1 failed, p95 1.0 s": {"observed", "failing"},
        "c → c: 1 call, p95 1.0 s": {"observed"},
    }


def test_boxes_show_health_by_a_sign_and_link_to_their_cards(page_of):
    page = page_of(snapshot("a"), record("b", "e1"), record("c", "e2", status="failed"), eval_run("d", passed=[0]))
    boxes = page.all(".box")
    assert [(each.one(".sign").text, each.one(".words").text, "described" in each.classes) for each in boxes] == [
        ("?", "no records", True),
        ("✓", "0.0% failed", False),
        ("!", "100.0% failed", False),
        ("!", "no records · lost pass^k", False),
    ]
    assert [page.one(each["href"]).one("h4").text[-1] for each in boxes] == list("abcd")


def test_names_that_differ_only_in_punctuation_have_their_own_cards(page_of):
    names = ["a b", "a.b", "a_20_b", "a_b"]
    page = page_of(*map(snapshot, names))
    assert [page.one(box["href"]).one("h4").text for box in page.all(".box")] == [f"? {name}" for name in names]


def test_500_applications_keep_every_box_and_arrow(page_of):
    drawn = page_of(*ring([f"application-{n:03}" for n in range(500)])).one("#map")
    assert (len(drawn.all(".box")), len(drawn.all(".edge"))) == (500, 502)
