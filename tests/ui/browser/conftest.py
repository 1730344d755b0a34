import os
import shutil
from urllib.parse import urlsplit

import pytest

from meshhub.cli.main import main
from tests.report.html.pages import ring
from tests.support.places import DEMO
from tests.support.records import export

LONG_NAMES = [
    f"{n:02}-{'WM' * 18}W" if n % 20 == 0 else f"{n:02}-reconciliation-and-settlement-agents-" for n in range(40)
]
_REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (event) => console.error(event.violatedDirective))"


@pytest.fixture(scope="package")
def browser():
    """For this package only, since Playwright holds the thread's event loop while it is open."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        stop = pytest.fail if os.environ.get("MESHHUB_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def _is_allowed(request, page_url):
    """A served page may ask its own server, and a file may ask for nothing."""
    is_own = request.resource_type == "fetch" and urlsplit(request.url)[:2] == urlsplit(page_url)[:2]
    return request.is_navigation_request() or (is_own and not page_url.startswith("file:"))


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page logs an error, breaks its policy or asks for more than pages."""
    faults, pages = [], []

    def open_page(url, width=1280, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}, **options))
        page.add_init_script(_REPORT_VIOLATIONS)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: _is_allowed(request, url) or faults.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def file_of(tmp_path_factory):
    """The address of a folder's page."""

    def show(folder):
        target = tmp_path_factory.mktemp("page") / "mesh.html"
        assert main(["show", str(folder), "--html", str(target)]) == 0
        return target.as_uri()

    return show


@pytest.fixture(scope="session")
def demo_file(file_of):
    return file_of(DEMO)


@pytest.fixture(scope="session")
def crowded_file(file_of, tmp_path_factory):
    return file_of(export(tmp_path_factory.mktemp("crowded") / "a.jsonl", *ring(LONG_NAMES)))
