import unicodedata

from tests.report.html.pages import called, write_hub_named
from tests.support.declared import a2a_export, a2a_import, eval_run, snapshot
from tests.support.records import call, record, step

TROUBLE = [
    snapshot("front", imports=[a2a_import("back", "gone"), a2a_import("absent", client="far", used_by=[])]),
    snapshot("back", exports=[]),
    eval_run("back", passed=[3, 1]),
    *called("front", "back", "e", status="failed", call_status="failed", usd=2),
    record("front", "routed", seconds=3, steps=[step("router", usd=0.01)] * 50),
]


def test_the_terminal_gives_the_summary_then_the_worst_first_then_the_applications(cli, write_inputs):
    write_inputs(*TROUBLE)
    assert cli("show", "hub").out.splitlines() == [
        "hub: 3 applications · 2 workflows · 1 observed cross-service edge",
        "1 execution tree across applications · 1 crystallization candidate",
        "snapshots 2 · eval runs 1 · kept executions 3",
        "",
        "Needs attention",
        "  Broken contract: front › client → back",
        "    back › gone: no such export (1 call, 1 failed)",
        "  Failing suite: back › suite",
        "    1 of 2 cases passed every time; reaches front",
        "  Failing calls: front → back",
        "    1 of 1 call failed (100.0%)",
        "  Failing executions: back",
        "    1 execution failed (100.0%)",
        "  Drift: 1 finding",
        "    1 unused contract",
        "  Not checked: absent",
        "    producer not among the inputs",
        "  Radar candidate: front › flow › router",
        "    100.0% stable over 1 repeated input; its 50 calls cost $0.5000",
        "",
        "application  version  executions  failed    p95  spend  pass^k  last record",
        "absent       -                 -       -      -      -       -  -",
        "back         1.0.0             1  100.0%  1.0 s  $0.00     1/2  2026-10-16",
        "front        1.0.0             2    0.0%  3.0 s  $2.00       -  2026-10-16",
    ]


def test_the_page_lists_the_same_and_each_item_links_to_its_evidence(cli, page_of):
    page = page_of(*TROUBLE)
    items = page.one(".attention").all("a")
    printed = cli("show", "hub").out.split("\n\n")[1].split("\n", 1)[1]
    assert " ".join(each.text for each in items).replace(":", "") == " ".join(printed.replace(":", "").split())
    evidence = [page.one(each["href"]).text for each in items]
    expected = ["no such export", "1 of 2", "front → back", "100.0% failed", "Unused", "not among", "candidate"]
    assert [words in text for words, text in zip(expected, evidence, strict=True)] == [True] * 7


def test_broken_contracts_go_by_failures_then_calls_and_unknown_usage_before_none(page_of):
    calls = {"idle": [], "busy": [call("k1"), call("k2")], "hurt": [call("k3", status="failed")]}
    page = page_of(
        snapshot("back"),
        *(snapshot(name, imports=[a2a_import("back")]) for name in (*calls, "silent")),
        *(record(name, name, toolCalls=made) for name, made in calls.items()),
    )
    assert [each.text.split()[0] for each in page.one(".attention").all("b")][:4] == ["hurt", "busy", "silent", "idle"]


def test_failures_need_attention_from_one_in_twenty(cli, write_inputs):
    sizes = {"at": 20, "under": 21}
    write_inputs(
        *(record(name, f"e{n}", status="finished" if n else "failed") for name in sizes for n in range(sizes[name]))
    )
    assert [line for line in cli("show", "hub").out.splitlines() if "Failing" in line] == ["  Failing executions: at"]


def test_a_sound_hub_says_so(cli, write_inputs):
    write_inputs(snapshot("a", imports=[a2a_import("b")]), snapshot("b", exports=[a2a_export()]))
    assert "\nNothing needs attention.\n" in cli("show", "hub").out


def test_the_terminal_lists_every_broken_contract_but_ten_of_another_kind(cli, write_inputs):
    imports = [a2a_import("b", client=f"c{n}") for n in range(12)]
    write_inputs(
        snapshot("a", imports=imports), snapshot("b"), *(record(f"x{n}", "e", status="failed") for n in range(12))
    )
    out = cli("show", "hub").out
    assert (out.count("Broken contract"), out.count("Failing executions: x")) == (12, 10)
    assert "Failing executions: 2 more" in out


def test_control_characters_reach_neither_the_terminal_nor_the_page(cli, tmp_path):
    write_hub_named(tmp_path / "hub", "a\x1b[2J\x07\x9b\r\u202e\x00[/x]")
    outcome = cli("show", "hub", "--html", "page\x1b.html")
    assert "a\\x1b[2J\\x07\\x9b\\r\\u202e\\x00[/x]" in outcome.out
    shown = outcome.out + outcome.err + (tmp_path / "page\x1b.html").read_bytes().decode()
    assert {letter for letter in set(shown) if unicodedata.category(letter) in ("Cc", "Cf")} == {"\n"}
