"""A file that is being appended to gives its whole lines so far."""

import json
import os
from pathlib import Path

import pytest

from meshhub.common.settings import Settings
from meshhub.dataset import read_dataset
from meshhub.ingest.growing import RECENT_SECONDS, Follower
from meshhub.ingest.sources import source_of
from tests.support.files import settle
from tests.support.loading import line, refusal, written
from tests.support.records import record

FILE = Path("hub/records.jsonl")
LEFT_OUT = "hub/records.jsonl: its last line is not written to its end yet, and is left out"


def append(content, file=FILE):
    with file.open("ab") as stream:
        stream.write(content)


def test_half_a_line_waits_for_its_end_and_a_bad_line_is_still_a_422(serve):
    client = serve(record("app", "first"))
    append(line("second") + line("third")[:70])
    append(line("fourth")[:9], Path("hub/new.jsonl"))
    found = client.get("/api/records").json
    assert ([each["executionId"] for each in found["records"]], found["warnings"][1]) == (["first", "second"], LEFT_OUT)
    append(line("third")[70:-1])
    append(line("fourth")[9:], Path("hub/new.jsonl"))
    assert client.ids() == ["first", "fourth", "second", "third"]
    assert "warnings" not in client.get("/api/records").json
    append(b"\n{not json")
    assert client.get("/api/records").status == 422


def test_a_line_may_be_cut_after_any_byte():
    whole = json.dumps(record("app", "é\\\n😀", usd=-1.5e-7, a=[True, None]), ensure_ascii=False).encode()
    whole = whole[:-1] + rb', "escaped": "\u00e9\ud83d\ude00"}'
    for cut in range(1, len(whole)):
        path = written(FILE, line() + whole[:cut])
        assert Follower().so_far(source_of("a.jsonl", str(path), path.stat())).size == len(line()), whole[:cut]


def test_a_file_that_never_holds_still_is_read_once_and_a_rewrite_is_noticed():
    written(FILE, line("a") + line("b", note="x" * 100_000)[:-9])
    with read_dataset(["hub"], Settings(follows_files=True), lambda *_: append(b"x")) as dataset:
        (source,) = dataset.sources
        assert (dataset.inputs.records, source.has_changed()) == (1, False)
        FILE.write_bytes(line("longer") * 1000)
        assert source.has_changed()


def test_other_commands_still_refuse_the_cut_line_that_the_server_left_out():
    settle(written(FILE, line("a") + line("b")[:70]))
    read_dataset(["hub"], Settings(follows_files=True), None).close()
    assert "line 2 is not JSON: the file ends inside it" in refusal("hub")


@pytest.mark.parametrize(("name", "age"), [("old.jsonl", RECENT_SECONDS + 5), ("snapshot.json", 0)])
def test_a_file_that_was_cut_off_long_ago_or_is_no_file_of_lines_ends_the_start(cli, name, age):
    path = written(name, line("a") * bool(age) + b'{"command": "desc')
    os.utime(path, (path.stat().st_mtime - age,) * 2)
    assert cli("ui", name, "--port", 0).status == 3
