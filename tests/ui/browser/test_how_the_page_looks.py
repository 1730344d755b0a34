from itertools import combinations

import pytest

from tests.ui.browser.conftest import LONG_NAMES

# Each box's and label's outline, with the outlines of its words.
SHAPES = """[...document.querySelectorAll('.map.shown :is(.box, .label)')].map((shape) =>
    [...shape.querySelectorAll(':scope > :is(rect, text)')].map((part) => part.getBoundingClientRect().toJSON()))"""
TOO_WIDE = """async () => {
    const wide = [];
    for (const view of [...document.querySelectorAll('.view')].slice(0, 12)) {
        await new Promise((done) => { addEventListener('hashchange', done, {once: true}); location.hash = view.id; });
        if (document.documentElement.scrollWidth > innerWidth) wide.push(view.id);
    }
    return wide;
}"""


def brightness(page):
    return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")


def test_the_theme_follows_the_system_until_it_is_switched(visit, demo_file):
    page = visit(demo_file, color_scheme="dark")
    assert brightness(page) < 50
    page.locator("#theme").click()
    assert brightness(page) > 200
    page.reload()
    assert brightness(page) > 200


@pytest.mark.parametrize("layout", ["flow", "ring"])
def test_40_long_names_fit_their_boxes_stay_legible_and_nothing_overlaps(visit, crowded_file, layout):
    page = visit(f"{crowded_file}#mesh?layout={layout}")
    shapes = page.evaluate(SHAPES)
    assert page.locator(".map.shown .box").count() == len(LONG_NAMES)
    for outline, *words in shapes:
        assert all(0 < outline["left"] <= each["left"] < each["right"] <= outline["right"] < 1280 for each in words)
        assert all(each["height"] >= 11 for each in words)
    for (one, *_), (other, *_) in combinations(shapes, 2):
        assert any(
            first[end] <= second[start]
            for first, second in ((one, other), (other, one))
            for start, end in (("left", "right"), ("top", "bottom"))
        )


@pytest.mark.parametrize("width", [390, pytest.param(800, marks=pytest.mark.long)])
def test_no_view_is_wider_than_the_screen(visit, demo_file, crowded_file, width):
    assert [visit(url, width=width).evaluate(TOO_WIDE) for url in (demo_file, crowded_file)] == [[], []]


def test_on_a_phone_the_map_starts_large_enough_to_read_and_can_be_fitted(visit, crowded_file):
    page = visit(crowded_file, width=390)
    assert page.locator(".map.shown").bounding_box()["width"] >= 900
    page.get_by_role("button", name="Zoom").click()
    assert page.locator(".map.shown").bounding_box()["width"] < 390
