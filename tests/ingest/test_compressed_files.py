"""A compressed export reads as its content does, and a damaged one is never taken for a shorter one."""

import pyarrow as pa
import pytest

from tests.ingest.runs import run, saved, spending
from tests.support.loading import asked, refusal, use_blocks_of

CODECS = {"gz": "gzip", "zst": "zstd"}


@pytest.fixture(params=CODECS)
def name(request):
    return f"hub/a.jsonl.{request.param}"


def packed(name, content):
    return pa.compress(content, CODECS[name.rpartition(".")[2]], asbytes=True)


@pytest.mark.parametrize("block_bytes", [1000, 10**7])
def test_it_is_found_in_a_folder_read_and_cached(name, monkeypatch, block_bytes):
    use_blocks_of(monkeypatch, block_bytes)
    size = saved(name, packed(name, spending(1, 10).rstrip()))
    assert [run(), run()] == [(10, size), (10, 0)]


def test_files_that_were_joined_with_cat(name):
    saved(name, packed(name, spending(1, 2)) + packed(name, b"") + packed(name, spending(5, prefix="f")))
    assert run().spend == 7


@pytest.mark.parametrize("is_packed", [True, False])
def test_an_empty_one(name, is_packed):
    saved(name, packed(name, b"") if is_packed else b"")
    assert (asked("inputs", "hub")["files"][0]["count"], asked("warnings", "hub")) == (0, [])


def test_a_bad_line_has_its_number(name, monkeypatch):
    use_blocks_of(monkeypatch, 1000)
    saved(name, packed(name, spending(1, 20) + b"\noops\n"))
    assert refusal("hub") == f"[hub.input-schema] {name}: line 22 is not JSON"


@pytest.mark.parametrize("missing", [1, 2000])
def test_one_that_is_cut_off_is_refused_every_time(name, monkeypatch, missing):
    use_blocks_of(monkeypatch, 400_000)
    saved(name, packed(name, spending(1, 6000))[:-missing])
    for skip in (True, False):
        said = refusal("hub", skip_bad_lines=skip)
        assert said.startswith(f"[hub.input-unreadable] {name}: cannot be read: Truncated")


def test_one_that_is_not_compressed_at_all(name):
    saved(name, spending(1))
    assert refusal("hub").startswith(f"[hub.input-unreadable] {name}: cannot be read: ")


def test_one_whose_name_hides_it(name):
    saved("a.jsonl", packed(name, spending(1)))
    assert refusal("a.jsonl").endswith("a.jsonl: is compressed: name it *.jsonl.gz or *.jsonl.zst, after its codec")
