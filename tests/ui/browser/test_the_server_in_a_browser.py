import re

import pytest
from playwright.sync_api import expect

from tests.report.html.pages import write_hub_named
from tests.support.spans import span, trace, trace_id, traces_file
from tests.ui.serving import serving
from tests.ui.test_one_request import DESK

MARKUP = "</script></title><img src=x onerror=alert(1)>\"' onfocus='x&amp;"


def follow(page, link):
    with page.expect_navigation():
        link.click()


def test_a_search_leads_to_an_execution_and_on_through_its_tree(visit, demo):
    page = visit(demo.url("/"))
    referrers = []
    page.on("request", lambda request: referrers.append(request.headers.get("referer")))
    follow(page, page.get_by_role("link", name="Search", exact=True))
    page.get_by_label("Text").fill("TRACKING")
    page.locator("[name=status]").select_option("failed")
    follow(page, page.get_by_role("button", name="Search"))
    assert set(page.locator("#records tbody a.app").all_inner_texts()) == {"shipping"}
    follow(page, page.locator("#records a.id").first)
    assert page.locator(".errors li").first.is_visible()
    assert '"status": "failed"' in page.locator("pre").text_content()
    page.locator("#tree .row.execution", has_text="order-status-workflow").click()
    follow(page, page.get_by_role("link", name="Open its execution"))
    assert page.locator("h1").inner_text() == "order-status-workflow"
    assert not any(referrers)


def test_choosing_another_cause_leaves_no_part_of_the_last_in_force(visit, demo):
    page = visit(demo.url("/") + "#causes")
    follow(page, page.locator("#causes tr", has_text="tracking-agent").locator("td.num a").last)
    expect(page.get_by_label("Root cause").locator(":checked")).to_contain_text("tracking-agent")
    page.get_by_label("Root cause").select_option(label="limit.budget in orders")
    follow(page, page.get_by_role("button", name="Search"))
    wanted = demo.get("/api/records", cause="limit.budget", causeApplication="orders").json["total"]
    assert page.locator("#records tbody tr").count() == wanted > 0


def test_a_request_is_unfolded_searched_opened_and_zoomed_and_says_when_spans_arrive(visit, tmp_path):
    with serving(traces_file(tmp_path / "a.jsonl", DESK).parent) as client:
        page = visit(client.url("/records"))
        page.clock.install()
        page.get_by_label("Text").fill(f"00-{trace_id('desk')}-00f067aa0ba902b7-01")
        follow(page, page.get_by_role("button", name="Search"))
        follow(page, page.locator("#records a.id"))
        rows = page.locator(".row[data-level]:visible")
        expect(rows).to_have_count(9)
        page.get_by_text("3 plumbing rows").click()
        expect(rows).to_have_count(12)
        page.locator(".row.tool .twisty").click()
        expect(rows).to_have_count(6)
        page.locator(".row.model").last.click()
        expect(page.locator(".opened .said")).to_contain_text("Where is <b>it?")
        page.get_by_role("button", name="Zoom to its time").click()
        bar, ruler = (page.locator(each).last.bounding_box() for each in (".row.model rect", ".ruler"))
        assert bar["width"] == pytest.approx(ruler["width"] / 10, abs=2) and bar["width"] > 300
        page.get_by_label("Find a row").fill("select")
        expect(rows).to_contain_text(["orders"])
        traces_file(tmp_path / "b.jsonl", trace("later", span(1), span(2, 1)))
        page.clock.run_for(10_000)
        expect(page.get_by_role("status").first).to_contain_text("2 new spans have arrived")


def test_a_broken_contract_leads_to_its_refused_calls_and_on_to_the_cause_in_a_tree(visit, demo):
    page = visit(demo.url("/"))
    page.locator("#attention").get_by_text("accountRegion").click()
    refused = int(re.search(r"(\d+) of \d+;", page.locator("tr.target").inner_text())[1])
    follow(page, page.get_by_role("link", name="Refused calls"))
    assert page.locator("#calls tbody tr").count() == refused
    follow(page, page.locator("#calls a.id").first)
    assert "billing" in page.locator(".row.cause").inner_text()


def test_markup_in_names_stays_text_on_every_page(visit, serve, file_of, tmp_path):
    folder = write_hub_named(tmp_path / "hub", MARKUP)
    client = serve()
    page = visit(file_of(folder), width=375)
    assert page.locator(".box title").first.text_content().startswith(MARKUP)
    paths = [("/", {}), ("/trees", {"sort": MARKUP}), ("/execution", {"id": MARKUP})]
    filters = {"q": MARKUP, "application": MARKUP, "caller": MARKUP}
    for url in (page.url, *(client.url(path, **asked) for path, asked in (*paths, ("/records", filters)))):
        page.goto(url)
        assert page.locator("img, [onerror], [onfocus]").count() == 0
        assert page.locator("script").count() == 1
        assert MARKUP in page.locator("main").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.get_by_label("Text").input_value() == MARKUP
    follow(page, page.get_by_role("button", name="Search"))
    follow(page, page.locator("#records a.id"))
    assert page.locator("h1").inner_text() == f"{MARKUP}-flow"


def test_back_shows_the_form_that_the_results_came_from(visit, demo):
    page = visit(demo.url("/records", q="billing"))
    results = page.locator("#records").inner_text()
    page.get_by_label("Text").fill("shipping")
    page.locator("[name=status]").select_option("failed")
    follow(page, page.get_by_role("button", name="Search"))
    assert page.locator("#records").inner_text() != results
    page.go_back()
    assert page.locator("#records").inner_text() == results
    assert (page.get_by_label("Text").input_value(), page.locator("[name=status]").input_value()) == ("billing", "")
