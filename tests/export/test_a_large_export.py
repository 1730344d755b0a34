"""An export that is large is read in shards, from a copy of its rows that the cache keeps."""

import errno
import os
from pathlib import Path

import pytest

import meshhub
from meshhub.shards import parts
from tests.export.histories import STORED, selected, shown, unpacked, write_mesh
from tests.shards.cutting import shards_of, whole_weight
from tests.support.files import settle

IDS = "select execution_id from executions order by 1"
ALL_IDS = [("order",), ("pay",), ("slow",)]
SMALL = 1000  # Monday's two records together weigh more than this.


@pytest.fixture
def copied(monkeypatch):
    """The files that the rows of an export have been copied to."""
    files, write = [], parts.write_parquet

    def noting(engine, query, file, **options):
        files.append(file)
        return write(engine, query, file, **options)

    monkeypatch.setattr(parts, "write_parquet", noting)
    return files


def test_it_weighs_what_its_files_did(made):
    write_mesh()
    assert whole_weight(made("monday.duckdb")) == whole_weight("monday") > SMALL


@pytest.mark.parametrize("name", ["h", pytest.param("p", marks=pytest.mark.long)])
def test_in_shards_it_gives_the_same(cli, made, copied, name):
    made(name)
    whole = shown(cli, name, "--no-cache")
    assert not copied
    with shards_of(SMALL):
        assert shown(cli, name, "--no-cache") == whole
    assert copied


def test_it_is_read_whole_for_longer_unless_memory_is_limited(made, copied, monkeypatch):
    monkeypatch.setattr("meshhub.shards.startup.MOST_UNCUT_WEIGHT", SMALL)
    with meshhub.load(made("h")):
        assert not copied
    with meshhub.load("h", memory_limit="1GB"):
        assert copied


def test_it_is_copied_again_only_when_it_has_changed(made, copied):
    settle(made("h"))
    with shards_of(SMALL):
        assert selected(IDS, "h") == ALL_IDS and copied
        copied.clear()
        assert selected(IDS, "h") == ALL_IDS and not copied
        settle(made("monday.duckdb").replace("h"))
        assert selected(IDS, "h") == [("order",), ("slow",)]


@pytest.mark.long
def test_a_hub_keeps_its_rows_when_the_export_is_replaced(made):
    with shards_of(SMALL), meshhub.load(made("h")) as hub:
        made("monday.duckdb").replace("h")
        assert hub.sql(IDS).fetchall() == ALL_IDS


@pytest.mark.long
def test_a_full_cache_does_not_stop_the_copy(made, monkeypatch):
    write, cache = parts.write_parquet, Path(os.environ["MESHHUB_CACHE_DIR"])
    refused = []

    def filling(engine, query, file, **options):
        if Path(file).is_relative_to(cache):
            refused.append(file)
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(engine, query, file, **options)

    monkeypatch.setattr(parts, "write_parquet", filling)
    with shards_of(SMALL):
        assert selected(IDS, made("h")) == ALL_IDS and refused


@pytest.mark.long
@pytest.mark.parametrize("name", sorted(each.stem for each in STORED.glob("*.gz")))
def test_those_of_earlier_releases_give_the_same_in_shards(cli, name):
    whole = shown(cli, unpacked(name), "--no-cache")
    with shards_of(SMALL):
        assert shown(cli, name, "--no-cache") == whole
