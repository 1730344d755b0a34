"""What is cached is not read again, and anything in doubt is."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import meshhub
from tests.ingest.runs import files_in, run, saved, spend_of, spending
from tests.support.declared import eval_run, save, snapshot
from tests.support.files import settle
from tests.support.loading import asked, line, long_load, refusal, use_blocks_of
from tests.support.places import ROOT
from tests.support.records import at, call, export, record, step


@pytest.mark.parametrize("block_bytes", [1000, 10**7])
def test_only_what_is_new_is_read(monkeypatch, block_bytes):
    use_blocks_of(monkeypatch, block_bytes)
    size = saved("hub/b.jsonl", spending(1, 10))
    assert [run(), run()] == [(10, size), (10, 0)]
    added = saved("hub/a.jsonl", spending(5, prefix="new"))
    assert [run(), run()] == [(15, added), (15, 0)]


def test_small_files_that_share_a_part_change_and_go_one_by_one():
    for name, usd in {"a": 1, "b": 2, "c": 4}.items():
        saved(f"hub/{name}.jsonl", spending(usd, prefix=name))
    assert [run().spend, run("hub/b.jsonl")] == [7, (2, 0)]
    size = saved("hub/b.jsonl", spending(8, prefix="b"))
    Path("hub/c.jsonl").unlink()
    assert [run(), run()] == [(9, size), (9, 0)]


def test_a_file_rewritten_with_the_same_size_and_modification_time():
    size = saved("hub/a.jsonl", spending(1))
    before = Path("hub/a.jsonl").stat()
    run()
    Path("hub/a.jsonl").write_bytes(spending(2))
    os.utime("hub/a.jsonl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run() == (2, size)


def test_a_file_rewritten_at_once_again_and_again():
    Path("hub").mkdir()
    for usd in range(1, 6):
        Path("hub/a.jsonl").write_bytes(spending(usd))
        assert run().spend == usd


def test_the_options_of_one_run_do_not_stick_to_the_next():
    saved("hub/a.jsonl", spending(1, 2) + b"oops\n" + spending(4, prefix="f"))
    for _ in range(2):
        assert refusal("hub") == "[hub.input-schema] hub/a.jsonl: line 3 is not JSON"
        assert run(skip_bad_lines=True, since="2030-01-01").spend == 0
        assert run(skip_bad_lines=True) == (6, 0)


def test_warnings_and_names_are_those_of_this_run(monkeypatch):
    saved("hub/a.jsonl", line(steps=[step(startedAt="[MASKED]")]))
    run()
    monkeypatch.chdir("hub")
    assert run(".").bytes_read == 0
    assert asked("warnings", ".") == ["1 time of steps or tool calls did not parse, now null: a.jsonl (1)"]


def test_answers_that_were_kept_follow_the_window():
    settle(export(Path("hub/a.jsonl"), *(record("app", f"e{n}", start=n, usd=2**n) for n in range(3))))
    windows = [{}, {"since": at(1)}, {"until": at(1)}, {"since": at(1), "until": at(2)}]
    assert [run(**window).spend for window in windows * 2] == [7, 6, 1, 2] * 2


def test_answers_that_were_kept_follow_the_order_of_the_files():
    for status in ("failed", "finished"):
        saved(f"{status}.jsonl", line(status=status))
    orders = [("failed.jsonl", "finished.jsonl"), ("finished.jsonl", "failed.jsonl")]
    assert [asked("health", *order)[0]["records"]["failed"] for order in orders * 2] == [1, 0] * 2


def test_answers_that_were_kept_follow_the_eval_runs():
    saved("hub/a.jsonl", line(steps=[step()] * 50))
    for passed in (3, 2, 3):
        settle(save(Path("hub/run.json"), eval_run("app", passed=(passed,))))
        assert asked("radar", "hub")[0]["isCandidate"] == (passed == 3)


def test_answers_that_were_kept_are_those_of_the_question_asked(monkeypatch):
    saved("hub/a.jsonl", b"".join(line(name, toolCalls=[call("k", ("b", "9"))]) for name in "xy"))
    for name, file, folder in [("x", "hub/a.jsonl", "."), ("y", "hub/a.jsonl", "."), ("x", "a.jsonl", "hub")]:
        monkeypatch.chdir(folder)
        with meshhub.load(file) as hub:
            assert (hub.tree(name).root.execution_id, hub.tree(name).root.file) == (name, file)


def test_a_kept_page_is_used_only_for_the_same_files_and_options(cli, monkeypatch):
    def page(*options):
        assert cli("show", "hub", "--html", "mesh.html", *options).status == 0
        return Path("mesh.html").read_bytes()

    saved("hub/a.jsonl", spending(1))
    first = page()
    with monkeypatch.context() as patch:
        patch.setattr("meshhub.report.html.page.static_page", None)
        assert page() == first
    saved("teams.toml", b'[applications.app]\nteam = "owners"')
    for options in (["--since", "2030-01-01"], ["--config", "teams.toml"], ["--application", "app"]):
        assert page(*options) == page(*options, "--no-cache") != first
    saved("hub/describe.json", json.dumps(snapshot("other")).encode())
    assert page() == page("--no-cache") != first


def test_the_kept_text_of_show_is_used_only_for_the_same_files_and_options(cli, monkeypatch):
    saved("hub/a.jsonl", spending(1))
    first = cli("show", "hub").out
    with monkeypatch.context() as patch:
        patch.setattr("meshhub.cli.show.needs_attention", None)
        assert cli("show", "hub").out == first
    assert "narrowed to" in cli("show", "hub", "--application", "app").out
    saved("hub/describe.json", json.dumps(snapshot("other")).encode())
    assert "2 applications" in cli("show", "hub").out


def test_a_second_run_asks_duckdb_nothing_in_whatever_order_the_cache_was_used(cli, monkeypatch):
    monkeypatch.setattr("meshhub.ingest.blocks.BLOCK_BYTES", 256)
    for name in "abc":
        saved(f"hub/{name}.jsonl", spending(1, 3, name))
    first = cli("show", "hub", "--json", "--html", "mesh.html").result
    for name in "bca":
        run(f"hub/{name}.jsonl")
        with monkeypatch.context() as patch:
            patch.setattr("duckdb.connect", None)
            assert cli("show", "hub", "--json", "--html", "mesh.html").result == first


@pytest.mark.parametrize(
    "changed", ["common/version.py", "scanner/_scanner.abi3.so", "schemas/__init__.py", "sql/marts/edges.sql"]
)
def test_another_release_reads_the_files_again(changed):
    size = saved("hub/a.jsonl", spending(1))
    run()
    shutil.copytree(ROOT / "meshhub", "meshhub")
    shutil.copytree(ROOT / "sql", "meshhub/sql")

    def read_by_the_copy():
        script = "import meshhub; meshhub.load('hub', progress=lambda _, total: print(total)).close()"
        return subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip()

    assert read_by_the_copy() == b""
    with Path("meshhub", changed).open("ab") as file:
        file.write(b"\n")
    assert int(read_by_the_copy()) == size


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [flip_a_bit, Path.unlink, lambda path: path.write_bytes(b"")])
def test_damage_to_any_cached_file_is_a_miss_that_mends_it(damage):
    size = saved("hub/a.jsonl", spending(1, 3))
    run()
    read_again = []
    for number in range(len(files_in("cache"))):
        damage(files_in("cache")[number])
        spend, bytes_read = run()
        assert (spend, run()) == (3, (3, 0))
        read_again.append(bytes_read)
    assert read_again.count(size) >= 2  # after a part, and after the list of parts


@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_the_run_after_a_killed_one_is_right_and_tidies_up(options):
    with long_load(*options) as process:
        process.send_signal(signal.SIGKILL)
        process.wait()
    left = files_in("cache", "tmp")
    inputs = asked("inputs", "long.jsonl")
    assert (inputs["records"], inputs["duplicates"]) == (20_000, 0)
    assert left
    assert [path for path in left if path.exists()] == []


def test_a_run_leaves_alone_the_parts_of_one_that_is_under_way():
    size = saved("hub/a.jsonl", spending(1))
    with long_load() as process:
        theirs = list(Path("cache").rglob("*.parquet"))
        assert run() == (1, size)
        assert all(path.exists() for path in theirs)
        assert process.poll() is None


def test_several_runs_at_once(monkeypatch):
    use_blocks_of(monkeypatch, 2000)
    saved("hub/a.jsonl", spending(1, 30))
    with ThreadPoolExecutor(4) as pool:
        assert [each.spend for each in pool.map(run, ["hub"] * 6)] == [30] * 6
    assert run() == (30, 0)


def test_clearing_the_cache_does_not_disturb_an_open_hub(cli):
    saved("hub/a.jsonl", spending(1, 3))
    with meshhub.load("hub") as cold, meshhub.load("hub") as warm:
        assert cli("cache", "clear", "--json").result["removedEntries"] == 1
        assert (spend_of(cold), spend_of(warm)) == (3, 3)
