"""A file that is no input is refused as what it is. Each is made by the library that writes its kind."""

import bz2
import contextlib
import gzip
import json
import lzma
import sqlite3
import tarfile
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.loading import asked, lines, refusal, written
from tests.support.records import record


def tar(mode):
    def write(file):
        with tarfile.open(file, mode) as archive:
            archive.add(written("a.jsonl", lines(1)))

    return write


def sqlite(file):
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("create table t (a)")


def packed_database(file):
    duckdb.connect("a.duckdb").close()
    written(file, gzip.compress(Path("a.duckdb").read_bytes()))


@pytest.mark.parametrize("name", ["download", "records.jsonl"])
@pytest.mark.parametrize(
    ("write", "words"),
    [
        (tar("w"), "a tar archive"),
        (tar("w:gz"), "a tar archive"),
        (sqlite, "an SQLite database"),
        (packed_database, "a DuckDB database"),
        (lambda file: pq.write_table(pa.table({"a": [1]}), file), "a Parquet file"),
        (lambda file: written(file, bz2.compress(lines(1))), "compressed with bzip2"),
        (lambda file: written(file, lzma.compress(lines(1))), "compressed with xz"),
        (lambda file: written(file, b'<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'), "an XML"),
        (lambda file: written(file, b"<!DOCTYPE html><title>Sign in</title>"), "an HTML page"),
    ],
)
def test_it_is_named_for_its_content(name, write, words):
    write(name)
    assert refusal(name).startswith(f"[hub.input-schema] {name}: is {words}")


@pytest.mark.parametrize("before", [b"", b"\n\n"], ids=["first", "after-blanks"])
def test_a_record_with_half_a_surrogate_pair_is_known_by_its_own_line(monkeypatch, before):
    """Reading on, as for a snapshot, would take longer than parsing the file."""
    monkeypatch.delattr("meshhub.ingest.kinds._document")
    first = json.dumps(record("app", "half", input="\ud83d")).encode()
    assert asked("inputs", written("a.jsonl", before + first + b"\n" + lines(2)))["records"] == 3
