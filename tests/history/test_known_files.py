"""A file is taken once, under whatever name, and of one that has grown only the rest is read."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

from meshhub.ingest import block_reader, blocks
from tests.export.histories import selected
from tests.history.nights import manifest, state_of, stored_ids
from tests.support.files import settle
from tests.support.records import record


def lines(*ids, padding=0):
    return "".join(json.dumps(record("shop", each, input="x" * padding)) + "\n" for each in ids).encode()


@pytest.fixture
def parsed(monkeypatch):
    """The records that were parsed, by count."""
    counts, read_block = [], block_reader.read_block

    def noting(*given):
        tables, findings = read_block(*given)
        counts.extend(each.records for each in findings)
        return tables, findings

    monkeypatch.setattr(block_reader, "read_block", noting)
    return counts


@pytest.mark.parametrize("padding", [0, 40_000])
def test_the_life_of_a_collectors_file(ingest, parsed, monkeypatch, padding):
    """It grows, is renamed and compressed with more in it, and a new one takes its name."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50_000)

    def taken():
        parsed.clear()
        result = ingest("files")
        return result["new"], result["known"], sum(parsed)

    Path("files").mkdir()
    (live := Path("files/live.jsonl")).write_bytes(lines("a", "b", padding=padding).rstrip())
    assert taken() == (1, 0, 2)
    live.write_bytes(lines("a", "b", "c", padding=padding))
    assert taken() == (1, 0, 1)
    Path("files/live-1.jsonl.gz").write_bytes(gzip.compress(lines("a", "b", "c", "d", padding=padding)))
    live.write_bytes(lines("e", "f", "g", padding=padding))
    assert taken() == (2, 0, 4)
    with zipfile.ZipFile("files/all.zip", "w") as archive:
        archive.writestr("copy.jsonl", lines("a", "b", "c", "d", padding=padding))
    assert taken() == (0, 3, 0)
    places = selected(
        "select execution_id, file, line from executions where execution_id in ('c', 'd', 'e') order by 1", "h"
    )
    assert places == [("c", "files/live.jsonl", 3), ("d", "files/live-1.jsonl.gz", 4), ("e", "files/live.jsonl", 1)]


def test_a_file_that_begins_alike_and_differs_within_is_read_whole(ingest):
    Path("a.jsonl").write_bytes(lines("a", "b", "c", "d", padding=40_000))
    ingest("a.jsonl")
    Path("a.jsonl").write_bytes(lines("a", "b", "x", "d", padding=40_000))
    assert (ingest("a.jsonl")["new"], stored_ids()) == (1, ["a", "b", "c", "d", "x"])


def test_a_run_with_nothing_new_opens_no_file_and_writes_nothing(ingest, monkeypatch):
    Path("a.jsonl").write_bytes(lines("a"))
    settle(Path("a.jsonl"))
    ingest("a.jsonl")
    before = state_of()
    monkeypatch.setattr("meshhub.history.taken.open_bytes", None)
    again = ingest("a.jsonl")
    assert (again["new"], again["known"], again["warnings"], state_of()) == (0, 1, [], before)


def test_a_bad_line_is_named_by_its_place_in_the_whole_file_and_nothing_is_taken(cli, ingest):
    Path("a.jsonl").write_bytes(lines("a", "b"))
    ingest("a.jsonl")
    before = manifest()
    Path("a.jsonl").write_bytes(lines("a", "b", "c") + b"{oops\n")
    refused = cli("ingest", "a.jsonl", "--into", "h")
    assert (refused.status, "a.jsonl: line 4" in refused.err, manifest()) == (3, True, before)


@pytest.mark.parametrize(
    "option", ["--since=7d", "--until=2026-01-01", "--tenant=t", "--application=a", "--team=t", "--where=a=b"]
)
def test_it_refuses_a_window_and_narrowing(cli, option):
    refused = cli("ingest", ".", "--into", "h", option)
    assert (refused.status, f"ingest takes no {option.partition('=')[0]}" in refused.err) == (2, True)
    assert not Path("h").exists()


def test_it_writes_into_no_folder_of_other_things_and_over_no_file(cli):
    Path("a.jsonl").write_bytes(lines("a"))
    assert "it holds other files, such as a.jsonl" in cli("ingest", "a.jsonl", "--into", ".").err
    assert "it is a file" in cli("ingest", "a.jsonl", "--into", "a.jsonl").err
