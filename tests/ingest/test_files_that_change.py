"""A hub is of files that held still while they were read, and `refreshed` follows them."""

from pathlib import Path

import pytest

import meshhub
from tests.ingest.runs import files_in, run, saved, spend_of, spending
from tests.support.declared import save, snapshot
from tests.support.files import settle
from tests.support.loading import refusal, use_blocks_of

FILE = Path("hub/a.jsonl")


@pytest.fixture
def in_blocks(monkeypatch):
    use_blocks_of(monkeypatch, 1000)
    saved(FILE, spending(1, 30))


def append(content):
    with FILE.open("ab") as file:
        file.write(content)


def once(change):
    """A progress callback, which runs while most blocks are still unread."""
    pending = [change]
    return lambda *_: pending and pending.pop()()


@pytest.mark.parametrize(
    ("change", "spend"),
    [
        pytest.param(lambda: append(spending(5, prefix="new")), 35, id="grows"),
        pytest.param(lambda: FILE.write_bytes(spending(2, 30)), 60, id="is rewritten"),
        pytest.param(lambda: FILE.write_bytes(spending(0.5, 40)), 20, id="has its lines moved"),
        pytest.param(lambda: FILE.write_bytes(spending(3)), 3, id="shrinks"),
        pytest.param(FILE.unlink, 0, id="vanishes"),
    ],
)
def test_a_file_that_changes_while_it_is_read(in_blocks, change, spend):
    with meshhub.load("hub", progress=once(change), threads=1) as hub:
        assert spend_of(hub) == spend
    assert run().spend == spend


def test_a_given_file_that_vanishes(in_blocks):
    said = refusal(FILE, progress=once(FILE.unlink), threads=1)
    assert said == "[hub.input-not-found] hub/a.jsonl: no such file or folder"


def test_a_file_that_never_holds_still(in_blocks):
    said = refusal("hub", progress=lambda *_: append(b"\n"))
    assert said == "[hub.input-unreadable] hub/a.jsonl: cannot be read: it keeps changing; wait until it is written"


@pytest.mark.parametrize("cache", [True, False])
def test_a_refresh_follows_the_files_and_outlives_the_hub_before_it(cache):
    saved(FILE, spending(1, 3))
    saved("hub/gone.jsonl", spending(50, prefix="gone"))
    first = meshhub.load("hub", cache=cache)
    assert first.refreshed() is first
    Path("hub/gone.jsonl").unlink()
    saved("hub/new.jsonl", spending(10, prefix="new"))
    settle(save(Path("hub/shop.json"), snapshot("shop")))
    with first.refreshed() as second:
        assert spend_of(first) == 53
        first.close()
        assert (spend_of(second), second.applications) == (13, ["app", "shop"])
        assert second.refreshed() is second
    assert files_in("tmp") == []


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="counts the bytes that the process reads")
def test_a_refresh_reads_only_what_changed():
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    size = saved(FILE, spending(1) + b" " * 10**7)
    start = bytes_read()
    with meshhub.load("hub", cache=False) as first:
        saved("hub/new.jsonl", spending(10, prefix="new"))
        middle = bytes_read()
        with first.refreshed() as second:
            assert bytes_read() - middle < size / 2 < middle - start
            assert spend_of(second) == 11


def test_a_refresh_that_meets_bad_input_leaves_the_hub_usable():
    saved(FILE, spending(1))
    with meshhub.load("hub") as hub:
        saved(FILE, b"oops\n")
        with pytest.raises(meshhub.InputError, match="line 1 is not JSON"):
            hub.refreshed()
        assert spend_of(hub) == 1
        saved(FILE, spending(2))
        with hub.refreshed() as mended:
            assert spend_of(mended) == 2


def test_a_closed_hub_cannot_be_refreshed():
    saved(FILE, spending(1.0))
    hub = meshhub.load("hub")
    hub.close()
    with pytest.raises(meshhub.UsageError, match=r"hub\.closed"):
        hub.refreshed()
