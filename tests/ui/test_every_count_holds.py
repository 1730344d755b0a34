"""Follows every number that is a link, and holds it against the list that it opens."""

import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks.generate.folder import write_hub
from benchmarks.generate.synthetic import synthetic_mesh
from meshhub.common import limits
from tests.report.html.pages import called, parse
from tests.support.places import DEMO
from tests.support.records import error, export, record
from tests.ui.serving import serving

NUMBER = re.compile(r"(?:(?:See|Browse|Search) (?:all )?|×)?(\d[\d,]*)(?: (?:calls?|trees?|requests?)\b.*)?")


def number_in(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def linked_counts(page):
    """Each link that is a count of things which it lists, with that count. A total's number is in its `b`."""
    for link in page.one("main").all("a"):
        words = link.all("b")[0].text if link.all("b") and link.all("span") else link.text
        found, address = NUMBER.fullmatch(words), urlsplit(link.attributes.get("href", ""))
        if found and (address.path or "?" in address.fragment):
            yield link["href"], number_in(found[1])


def count_behind(client, page, href):
    address = urlsplit(href)
    if not address.path:  # a list on the page, narrowed as its script does it
        view, _, query = address.fragment.partition("?")
        ((_, owner),) = parse_qsl(query)
        wanted = page.one(f"#{owner}")["data-number"] if owner.startswith("app.") else owner
        return sum(wanted in each.attributes.get("data-of", "").split() for each in page.one(f"#{view}").walk())
    opened = client.send(f"{href}&limit=1").page
    if "step=" in href:
        return number_in(opened.one("#visits").text)
    return number_in(opened.one(".pager").text.rpartition(" of ")[2])


def check(client, every=1):
    """`every` leaves out all but each so many of the links of one kind, which differ only in their names."""
    page, seen, wrong = client.get("/").page, {}, []
    ids = {each.attributes.get("id") for each in page.walk()}
    assert {
        each["href"][1:].partition("?")[0] for each in page.all("a") if each.attributes.get("href", "")[:1] == "#"
    } <= ids
    for href, count in dict.fromkeys(linked_counts(page)):
        address = urlsplit(href)
        kind = (address.path, address.fragment.partition("?")[0], *(name for name, _ in parse_qsl(address.query)))
        seen[kind] = seen.get(kind, -1) + 1
        if seen[kind] % every == 0 and (found := count_behind(client, page, href)) != count:
            wrong.append((href, count, found))
    assert wrong == []
    assert len(seen) >= 6
    check_causes_add_up(page)


def check_causes_add_up(page):
    for view in page.all("article"):
        failed = [number_in(each.one("b").text) for each in view.all("div") if re.match(r"Failed \d", each.text)]
        lines = [line.content[-1].text for causes in view.all(".own-causes") for line in causes.all("li")]
        assert sum(number_in(each) for each in lines if each.endswith("failed")) == sum(failed)


@pytest.fixture(scope="module")
def forty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forty")
    write_hub(folder, synthetic_mesh(40, 1, 8), 3_000_000, 1, 40)
    return folder


@pytest.fixture(params=[8, pytest.param(1, marks=pytest.mark.long)], ids=["some", "all"])
def every(request):
    return request.param


def test_on_the_demo(demo):
    check(demo)


@pytest.mark.long
def test_with_one_receivers_file_missing(tmp_path, every):
    shutil.copytree(DEMO, tmp_path / "hub")
    (tmp_path / "hub" / "shipping" / "records-2.jsonl").unlink()
    with serving(tmp_path / "hub") as client:
        check(client, every)


@pytest.mark.parametrize(
    "narrowing",
    [
        {"application": ["orders"]},
        pytest.param({"team": ["money"]}, marks=pytest.mark.long),
        pytest.param({"where": ["tenant=shop-de"]}, marks=pytest.mark.long),
    ],
)
def test_narrowed(narrowing, tmp_path, every):
    (tmp_path / "teams.toml").write_text('[applications.billing]\nteam = "money"\n')
    with serving(DEMO, config=str(tmp_path / "teams.toml"), **narrowing) as client:
        check(client, every)
        listed = client.get("/calls", limit=1).page.one(".pager").text.rpartition(" of ")[2]
        assert number_in(listed) == sum(each["calls"] for each in client.get("/api/mesh").json["edges"])


@pytest.mark.long
def test_on_40_applications(forty):
    with serving(forty) as client:
        check(client)


@pytest.mark.long
def test_on_traces():
    with serving(DEMO.parent / "traces") as client:
        check(client)


def test_the_static_page_adds_up_an_applications_causes_that_are_not_among_the_leading_ones(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CAUSES", 3)
    failures = [record(name, f"e{n}", status="failed", error=error(f"code{n}")) for name in "az" for n in range(70)]
    callers = [each for n in range(limits.PAGE_NEIGHBOURS + 9) for each in called(f"caller{n}", "z", f"c{n}")]
    cli("show", export(tmp_path / "hub" / "a.jsonl", *failures, *callers), "--html", "page.html")
    page = parse((tmp_path / "page.html").read_text("utf-8"))
    check_causes_add_up(page)
    view = page.one("#app.z")
    assert "rarer causes" in view.one(".own-causes").text
    assert [each["href"] for each in view.one(".own-causes").all("a")] == []  # the page has no row for any of them
    assert view.one(".hood").one("summary").text == "and 9 more"
    assert len({each.text for each in view.one(".hood").all(".app")}) == limits.PAGE_NEIGHBOURS + 9
    drawn = sum("z" in [each.text for each in tree.all("b")] for tree in page.all(".tree"))
    assert view.one(".cut").text == f"5 of {drawn}. See all {drawn}"
