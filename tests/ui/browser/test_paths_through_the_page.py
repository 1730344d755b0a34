"""Whole paths, as a person takes them."""

import re

from playwright.sync_api import expect


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator("nav [aria-current]")).to_have_text(view)


def test_it_reads_without_the_script(visit, demo_file):
    page = visit(demo_file, java_script_enabled=False)
    assert page.locator(".view:visible").count() == page.locator(".view").count() > 10
    assert page.locator("button:visible, input:visible, select:visible").count() == 0
    assert page.locator(".map:visible").count() == 1
    tree = page.locator(".tree").last
    tree.locator("summary").first.click()
    assert tree.locator(".row.execution").last.is_visible()


def test_from_a_symptom_to_its_cause_and_the_failing_step_and_back(visit, demo_file):
    page = visit(demo_file)
    page.locator("#attention").get_by_text("orders failure rate rose").click()
    expect(page.locator(".incident.target h2")).to_contain_text("shipping")
    page.locator(".incident.target").get_by_role("link", name="Cause: model.unavailable").click()
    page.locator("tr.target").get_by_role("link", name="Tree").click()
    marked = page.locator(".tree.target .cause")
    expect(marked).to_be_in_viewport()
    expect(marked).to_contain_text(re.compile("tracking-agent.*began here: model.unavailable"))
    expect(visit(page.url).locator(".tree.target .cause")).to_be_in_viewport()
    for heading in ("Root causes", "Changes", "Mesh overview"):
        page.go_back()
        expect(page.locator("h1:visible")).to_have_text(heading)


def test_a_filter_and_a_sort_outlast_a_reload_and_a_visit_elsewhere(visit, demo_file):
    page = visit(demo_file)
    go(page, "Contracts")
    rows = page.locator("#contracts [data-items]").first.locator("tr:visible th")
    page.get_by_role("searchbox").first.fill("broken")
    page.get_by_role("button", name="Consumer").click()
    page.keyboard.press("Enter")
    expected = ["wholesale → catalog", "support-desk → billing"]
    expect(rows).to_have_text(expected)
    page.reload()
    expect(rows).to_have_text(expected)
    rows.get_by_text("billing").click()
    expect(page.locator("h1:visible")).to_have_text("billing")
    page.go_back()
    expect(rows).to_have_text(expected)
    go(page, "Overview")
    page.locator("#attention").get_by_text("payments-gateway").click()
    expect(rows.filter(has_text="payments-gateway")).to_be_visible()


def test_a_filter_finds_the_same_trees_at_any_width_and_one_by_an_id(visit, demo_file):
    pages = [visit(f"{demo_file}#trees?trees.q=billing&trees.all=1", width=width) for width in (1280, 390)]
    reaching = pages[0].locator(".tree", has=pages[0].locator(".execution b, .stub", has_text="billing")).count()
    assert [page.locator(".tree:visible").count() for page in pages] == [reaching] * 2
    field = pages[0].get_by_label("Filter this list").locator("visible=true")
    field.fill("critical path")  # which every tree says, inside
    expect(pages[0].locator(".tree:visible")).to_have_count(0)
    field.fill(pages[0].locator(".execution > .who").last.get_attribute("title"))
    expect(pages[0].locator(".tree:visible")).to_have_count(1)


def test_an_applications_trees_lead_to_just_as_many(visit, demo_file):
    page = visit(f"{demo_file}#app.billing")
    link = page.locator("[href='#trees?trees.of=app.billing']")
    count = link.inner_text().split()[-1]
    link.click()
    expect(page.locator("#trees > .panel > .tools output")).to_contain_text(f"{count} of ")
    page.get_by_role("button", name="Only billing").click()
    expect(page.locator("#trees > .panel > .tools output")).to_contain_text("in all")


def test_tables_sort_by_value_with_blanks_last(visit, demo_file):
    page = visit(f"{demo_file}#applications")
    cells = page.locator("#applications tbody td:nth-of-type(4)")
    for is_descending in (True, False):
        page.get_by_role("button", name="p95").click()
        values = cells.evaluate_all("cells => cells.map((cell) => cell.dataset.v)")
        known = sorted(filter(None, values), key=int, reverse=is_descending)  # hours and seconds, which read alike
        assert values == known + [""] * (len(values) - len(known)) != known


def test_show_all_by_keyboard_moves_to_the_first_new_row_and_the_header_stays(visit, demo_file):
    page = visit(f"{demo_file}#trees")
    shown = page.locator(".tree:visible").count()
    page.locator("#trees .expand").focus()
    page.keyboard.press("Enter")
    assert page.locator(".tree:visible").count() == page.locator(".tree").count() > shown
    expect(page.locator(".tree > summary").nth(shown)).to_be_focused()
    expect(page.locator(".tree-line.head")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".tree").nth(shown).locator(".fall")).to_be_in_viewport()


def test_focus_shows_one_neighbourhood_and_moves_on_to_a_neighbours(visit, demo_file):
    page = visit(demo_file)
    names = page.locator(".focused .node > span > :first-child")
    page.get_by_label("Focus on").select_option(label="wholesale")
    expect(names).to_have_text(["wholesale", "catalog", "orders"])
    names.get_by_text("orders").click()
    expect(page.get_by_label("Focus on")).to_have_value("orders")
    page.reload()
    expect(names.filter(has_text="shipping")).to_be_visible()
    page.get_by_label("Focus on").press("Escape")
    page.get_by_role("button", name="Flow").click()
    page.reload()
    page.locator("[data-kind=flow] .box", has_text="shipping").click()
    expect(page.locator("h1:visible")).to_have_text("shipping")


def test_escape_leaves_a_focus_that_a_link_led_to_and_arrow_keys_make_one_step_back(visit, demo_file):
    page = visit(f"{demo_file}#app.billing")
    page.get_by_role("link", name="Show on the map").click()
    expect(page.locator(".focused .hood")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".map:visible")).to_have_count(1)
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    expect(page.locator(".focused .hood")).to_be_visible()
    page.go_back()
    expect(page.locator(".map:visible")).to_have_count(1)


def test_on_a_phone_a_tapped_bar_gives_its_reading_and_sort_buttons_take_a_finger(visit, demo_file):
    page = visit(f"{demo_file}#app.shipping", width=390, has_touch=True)
    page.locator(".plot:visible").first.tap()
    expect(page.locator(".chart:visible output").first).to_contain_text("2026-10-1")
    go(page, "Causes")
    assert page.get_by_role("button", name="Last seen").bounding_box()["height"] >= 32


def test_the_arrow_keys_read_a_day_out_of_every_chart(visit, demo_file):
    page = visit(f"{demo_file}#app.shipping")
    page.locator(".chart:visible").first.press("ArrowLeft")
    expect(page.locator(".chart:visible output")).to_contain_text(["2026-10-18: "] * 4)


def test_a_link_to_what_is_not_here_says_so(visit, demo_file):
    expect(visit(f"{demo_file}#app.gone").get_by_text("Not on this page")).to_be_visible()
