"""Runs with a chosen size of shard, and everything that a user can ask of a hub."""

import contextlib
from pathlib import Path

import duckdb
import pytest

import meshhub
from meshhub.shards import startup
from meshhub.shards.parts import weight_of
from meshhub.views.catalog import public_views

UNCUT = 10**18


@contextlib.contextmanager
def shards_of(weight):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(startup, "SHARD_WEIGHT", weight)
        patch.setattr(startup, "MOST_UNCUT_WEIGHT", weight)
        patch.setattr(startup, "MOST_UNCUT_WEIGHT_WITH_AN_EXPORT", weight)
        yield


def whole_weight(*paths):
    with meshhub.load(*paths, cache=False) as hub:
        return weight_of(hub._dataset.reading)


def _tables(file):
    with duckdb.connect(file, read_only=True) as export:
        names = [name for (name,) in export.sql("show tables").fetchall()]
        return {name: export.sql(f"select columns(*)::varchar from {name} order by all").fetchall() for name in names}


def everything(cli, *arguments):
    """By name: the JSON of each command, the page, and the rows of every view and of an export's own tables."""
    found = {"show": cli("show", *arguments, "--json", "--html", "page.html").envelope}
    assert found["show"]["ok"], found["show"]
    found["page"] = Path("page.html").read_text()
    commands = [["failures"], ["spend", "--by", "model", "--by", "entry"], ["changes"], ["radar"], ["verdict"]]
    commands += [["check", "--max-failure-rate", "1%", "--now", "2026-12-01"], ["impact", "billing"]]
    commands += [["tree", each["rootExecutionId"]] for each in found["show"]["result"]["trees"][:2]]
    for command in commands:
        found[" ".join(command)] = cli(*command, *arguments, "--json").envelope
    assert cli("export", *arguments, "--out", "all.duckdb", "--raw-records", "--force").status == 0
    found |= _tables("all.duckdb")
    Path("all.duckdb").unlink()
    found["raw_spans"] = cli("sql", *arguments, "-c", "from raw_spans order by all", "--format", "csv").out
    assert found.keys() >= public_views().keys()
    return found
