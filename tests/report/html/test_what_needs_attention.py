import unicodedata

from tests.report.html.pages import called, failing, write_hub_named
from tests.support.declared import a2a_export, a2a_import, eval_run, snapshot
from tests.support.records import call, record, step

TROUBLE = [
    snapshot("front", imports=[a2a_import("back", "gone"), a2a_import("absent", client="far", used_by=[])]),
    snapshot("back", exports=[]),
    eval_run("back", passed=[3, 1]),
    *called("front", "back", "e", status="failed", call_status="failed", usd=2),
    record("front", "routed", seconds=3, steps=[step("router", usd=0.01)] * 50),
]


def faults(page):
    return [each for each in page.one("#attention").one(".attention").content if not isinstance(each, str)]


def told(item):
    return item.one(".kind").text, item.all("b")[0].text


def test_the_terminal_tells_each_thing_once(cli, write_inputs):
    write_inputs(*TROUBLE, *failing("f"))
    out = cli("show", "hub").out
    assert out.count("model.unavailable") == 1
    assert out[out.index("Needs attention") :].split("\n\n")[0].splitlines() == [
        "Needs attention",
        "  Broken contract: front › client → back",
        "    back › gone: no such export (2 calls, 2 failed)",
        "  Handled error: back",
        "    error unknown in flow failed 1 execution, all handled",
        "  Failing suite: back › suite",
        "    1 of 2 cases passed every time; reaches front",
        "  Drift: 1 finding",
        "    1 unused contract",
        "  Not checked: absent",
        "    producer not among the inputs",
        "  Radar candidate: front › flow › router",
        "    100.0% stable over 1 repeated input; its 50 calls cost $0.5000, of which reuse would have saved $0.4900",
    ]


def test_each_item_links_to_its_evidence(page_of):
    page = page_of(*TROUBLE)
    links = [each.all("a")[0] for each in faults(page)] + page.one(".remarks").all("a")
    expected = ["no such export", "handled", "1 of 2", "Unused", "not among", "candidate"]
    assert [words in page.one(each["href"]).text for words, each in zip(expected, links, strict=True)] == [True] * 6


def test_an_outage_is_one_item_with_its_callers_under_it_and_a_tree_from_its_time(page_of):
    hours = {hour: hour * 3600 for hour in range(400)}
    requests = [
        failing(f"e{hour}", start=start) if 200 <= hour < 260 else called("front", "back", f"e{hour}", start=start)
        for hour, start in hours.items()
    ]
    page = page_of(*(each for request in requests for each in request), options=["--trees", 2])
    (item,) = faults(page)
    assert told(item) == ("Past incident", "back")
    cause, effect = item.one(".effects").all("a")
    assert cause.text == "back model.unavailable in writer failed 60 requests, which came in at front"
    assert effect.text.startswith("front failure rate rose from 0.0% to ")
    assert len(page.one(item.all("a")[0]["href"]).one(".chart").all(".change")) == 2  # its start and its end
    tree = page.one(item.one(".button")["href"])
    assert 200 <= int(tree["id"].rpartition(".e")[2]) < 260
    assert tree.one(".cause").text.startswith("model writer")


def test_one_error_in_several_steps_is_one_item_that_leads_to_just_their_rows(page_of):
    def failed(name, at_step, code="model.unavailable"):
        return record("a", name, status="failed", error={"code": code}, steps=[step(at_step, error={"code": code})])

    page = page_of(*(failed(f"e{n}", f"step{n % 2}") for n in range(5)), failed("other", "step0", "limit.budget"))
    link = faults(page)[0].all("a")[0]
    group = link["href"].partition("?causes.of=")[2]
    rows = [row for row in page.one("#causes").all("tr") if group in row.attributes.get("data-of", "").split()]
    assert "failed 5 requests" in link.text
    assert [row.all(".num")[0].text for row in rows] == ["3", "2"]


def test_a_dearer_release_has_an_example_at_the_new_price(page_of):
    page = page_of(*(record("a", f"e{n}", start=n * 3600, usd=1 if n < 200 else 3) for n in range(400)))
    (item,) = faults(page)
    assert told(item) == ("Got worse", "a")
    assert page.one(item.one(".button")["href"]).one("summary").text.endswith("$3.00")
    assert "got worse" in page.all(".box")[0].text


def test_refused_calls_stand_under_their_broken_contract_and_lead_to_a_tree(page_of):
    error = {"code": "mesh.invalid-input"}
    refused = call("k", ("back", "r"), status="failed", refused=True, error=error)
    page = page_of(
        snapshot("front", imports=[a2a_import("back", "gone")]),
        snapshot("back"),
        record("front", "e", status="failed", error=error, toolCalls=[refused]),
    )
    (item,) = faults(page)
    assert "refuses front's calls (mesh.invalid-input), 1 of 1; 1 request failed" in item.one(".effects").text
    contract = page.one(item.all("a")[0]["href"])
    assert "back · r (refused)" in page.one(contract.one(".button")["href"]).one(".cause").text


def test_single_failures_all_over_make_a_short_list(page_of):
    page = page_of(*(each for n in range(23) for each in called("a", f"b{n}", f"e{n}", call_status="failed")))
    assert not page.one("#attention").all(".attention")
    page = page_of(*(record(f"a{n}", "e", status="failed") for n in range(23)))
    assert (len(faults(page)), len(page.one("#causes").rows())) == (3, 23)


def test_calls_that_fail_are_told_even_if_no_execution_does(page_of):
    calls = [call(f"k{n}", ("gateway", f"r{n}"), status="timed-out") for n in range(3)]
    (item,) = faults(page_of(record("a", "e", toolCalls=calls)))
    assert item.text == "Failing calls a → gateway 3 of 3 calls failed (100.0%)"


def test_broken_contracts_go_by_failures_then_calls_and_unknown_usage_before_none(page_of):
    calls = {"idle": [], "busy": [call("k1"), call("k2")], "hurt": [call("k3", status="failed")]}
    page = page_of(
        snapshot("back"),
        *(snapshot(name, imports=[a2a_import("back")]) for name in (*calls, "silent")),
        *(record(name, name, toolCalls=made) for name, made in calls.items()),
    )
    assert [told(each)[1].split()[0] for each in faults(page)] == ["hurt", "busy", "silent", "idle"]


def test_a_sound_hub_says_so(cli, write_inputs):
    write_inputs(snapshot("a", imports=[a2a_import("b")]), snapshot("b", exports=[a2a_export()]))
    assert "\nNothing needs attention.\n" in cli("show", "hub").out


def test_the_terminal_lists_every_broken_contract(cli, write_inputs):
    write_inputs(snapshot("a", imports=[a2a_import("b", client=f"c{n}") for n in range(12)]), snapshot("b"))
    assert cli("show", "hub").out.count("Broken contract") == 12


def test_control_characters_reach_neither_the_terminal_nor_the_page(cli, tmp_path):
    write_hub_named(tmp_path / "hub", "a\x1b[2J\x07\x9b\r\u202e\x00[/x]")
    outcome = cli("show", "hub", "--html", "page\x1b.html")
    assert "a\\x1b[2J\\x07\\x9b\\r\\u202e\\x00[/x]" in outcome.out
    shown = outcome.out + outcome.err + (tmp_path / "page\x1b.html").read_bytes().decode()
    assert {letter for letter in set(shown) if unicodedata.category(letter) in ("Cc", "Cf")} == {"\n"}
