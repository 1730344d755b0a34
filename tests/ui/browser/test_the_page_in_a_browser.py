from itertools import combinations

import pytest

from tests.report.html.pages import ring
from tests.support.records import export

LONG_NAMES = [
    f"{n:02}-{'WM' * 18}W" if n % 20 == 0 else f"{n:02}-reconciliation-and-settlement-agents-" for n in range(60)
]
OPACITY = "each => getComputedStyle(each).opacity"


@pytest.fixture(scope="module")
def crowded_file(file_of, tmp_path_factory):
    return file_of(export(tmp_path_factory.mktemp("crowded") / "a.jsonl", *ring(LONG_NAMES)))


def is_on_screen(locator):
    return locator.is_visible() and 0 <= locator.bounding_box()["y"] < 900


def brightness(page):
    return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")


def undimmed(page):
    return page.evaluate(
        f"[...document.querySelectorAll('.box')].filter(box => ({OPACITY})(box) == 1)"
        ".map(box => box.querySelector('.name').textContent)"
    )


def test_it_reads_without_the_script(visit, demo_file):
    page = visit(demo_file, java_script_enabled=False)
    assert page.locator(".attention li:visible").count() == page.locator(".attention li").count() > 7
    assert page.locator("button:visible, input:visible, select:visible").count() == 0
    tree = page.locator(".tree").last
    tree.locator("summary").click()
    assert tree.locator(".row").last.is_visible()


def test_links_reach_their_evidence_even_where_a_filter_hides_it(visit, demo_file):
    page = visit(demo_file)
    page.locator("#contracts input").fill("payout")
    assert page.locator("#contracts [data-items]").first.locator("tr:visible").count() == 1
    page.locator(".attention a").first.click()
    assert is_on_screen(page.locator(":target"))
    assert "accountRegion" in page.locator(":target").inner_text()
    page.locator(".box", has_text="wholesale").click()
    assert is_on_screen(page.locator(".card:target", has_text="wholesale"))
    page.locator("#edges tr", has_text="credit-tool").get_by_text("tree").click()
    assert is_on_screen(page.locator(".tree:target .row", has_text="credit-tool"))


def test_tables_sort_by_value_with_blanks_last_and_long_lists_unfold(visit, demo_file):
    page = visit(demo_file)
    names = page.locator("#applications tbody a.app")
    page.locator("#applications").get_by_role("button", name="p95").click()
    slowest_first = ["billing", "shipping", "orders", "support-desk", "catalog"]  # hours, then seconds
    assert names.all_inner_texts() == [*slowest_first, "payments-gateway", "wholesale"]
    page.keyboard.press("Enter")
    assert names.all_inner_texts() == [*slowest_first[::-1], "payments-gateway", "wholesale"]
    assert page.locator(".tree:visible").count() == 10
    page.locator("#trees .expand").click()
    assert page.locator(".tree:visible").count() == page.locator(".tree").count() > 10


def test_choosing_an_application_dims_all_but_its_neighbours(visit, demo_file):
    page = visit(demo_file)
    page.locator(".box", has_text="payments-gateway").focus()
    assert undimmed(page) == ["billing", "payments-gateway"]
    page.locator("#focus").focus()
    page.locator("#focus").select_option(label="wholesale")
    assert undimmed(page) == ["catalog", "orders", "wholesale"]
    page.keyboard.press("Escape")
    assert len(undimmed(page)) == 7


def test_the_theme_follows_the_system_until_it_is_switched(visit, demo_file):
    page = visit(demo_file, color_scheme="dark")
    assert brightness(page) < 50
    page.locator("#theme").click()
    assert brightness(page) > 200
    page.reload()
    assert brightness(page) > 200


def test_60_long_names_fit_their_boxes_and_stay_legible(visit, crowded_file):
    page = visit(crowded_file)
    boxes = page.evaluate(
        "[...document.querySelectorAll('.box')].map(box => ['rect', '.name']"
        ".map(part => box.querySelector(part).getBoundingClientRect().toJSON()))"
    )
    assert page.locator(".box .name").all_text_contents() == LONG_NAMES
    assert all(0 < box["left"] < name["left"] < name["right"] < box["right"] < 1400 for box, name in boxes)
    assert all(name["height"] >= 11 for _, name in boxes)
    for (one, _), (other, _) in combinations(boxes, 2):
        assert abs(one["x"] - other["x"]) > one["width"] or abs(one["y"] - other["y"]) > one["height"]


def test_on_a_phone_the_page_is_no_wider_than_the_screen_and_the_map_zooms(visit, demo_file, crowded_file):
    for url in (demo_file, crowded_file):
        page = visit(url, width=375)
        assert page.locator("#map").bounding_box()["width"] < 375
        page.locator("#zoom").click()
        assert page.locator("#map").bounding_box()["width"] >= 900
        assert page.evaluate("document.documentElement.scrollWidth") == 375
