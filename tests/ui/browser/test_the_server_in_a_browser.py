import re

from tests.report.html.pages import write_hub_named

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


def test_each_count_leads_to_as_many_calls_or_executions(visit, demo):
    page = visit(demo.url("/"))
    for view, row, link, noun in (
        ("edges", "pay-out-tool", "td a", "calls"),
        ("radar", "intent-router", "td.num a", "executions"),
        ("causes", "tracking-agent", "td.num a", "executions"),
    ):
        page.locator(f"nav [href$='#{view}']").click()
        count = page.locator(f"#{view} tr", has_text=row).locator(link).first
        expected = f"of {count.inner_text()} {noun}"
        follow(page, count)
        assert expected in page.locator(".pager").first.inner_text()
    assert page.get_by_label("Root cause").input_value() == "model.unavailable"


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
