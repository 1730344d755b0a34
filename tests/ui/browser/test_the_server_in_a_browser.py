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
    assert '"status": "failed"' in page.locator("pre").inner_text()
    follow(page, page.locator("#tree .row", has_text="order-status-workflow").locator("a"))
    assert page.locator("h1").inner_text() == "order-status-workflow"
    assert not any(referrers)


def test_edges_error_codes_and_radar_rows_lead_to_their_executions(visit, demo):
    page = visit(demo.url("/"))
    for link in (
        page.locator("#edges tr", has_text="pay-out-tool").locator("td a").first,
        page.locator("#radar tr", has_text="intent-router").locator("td.num a"),
    ):
        calls = link.inner_text()  # each of these is made once an execution
        follow(page, link)
        assert page.locator(".pager").first.inner_text().split(" of ")[1].startswith(f"{calls} executions")
        page.go_back()
    code = page.locator(".pair", has_text="mesh.invalid-input")
    executions = int(code.inner_text().split("×")[1])
    follow(page, code.locator("a"))
    assert page.locator("#records tbody tr").count() == executions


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
        assert page.evaluate("document.documentElement.scrollWidth") == 375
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
