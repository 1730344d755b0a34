"""Addresses in a bucket, against a real S3 server behind a proxy that can fail."""

import collections
import gzip
import io
import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from benchmarks import s3
from meshhub.common.buckets import clients, objects
from meshhub.ingest import blocks, downloads
from tests.export.histories import selected, write_mesh, write_traces
from tests.history.nights import NOW, ids_of, night
from tests.support.places import ROOT
from tests.support.records import record
from tests.support.spans import agent, chat, span, trace

IDS = "select execution_id from executions order by 1"


def ids_in(*paths):
    return [each for (each,) in selected(IDS, *paths)]


def lines(*ids):
    return "".join(json.dumps(record("shop", each, input="x" * 500)) + "\n" for each in ids).encode()


@pytest.fixture
def in_ranges(monkeypatch):
    """Makes an object of some kilobytes a large one, of several blocks and ranges."""
    monkeypatch.setattr(downloads, "SMALL_OBJECT_BYTES", 2000)
    monkeypatch.setattr(objects, "_FIRST_RANGE_BYTES", 3000)
    monkeypatch.setattr(objects, "_RANGE_BYTES", 7000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40_000)


def test_a_prefix_gives_what_the_same_folder_gives_and_a_second_run_downloads_nothing(cli, bucket):
    write_mesh()
    write_traces().rename("tuesday/spans.jsonl")
    Path("monday/README.md").write_text("notes")
    Path("monday/old").mkdir()
    Path("monday/old/broken.json").write_text("{")
    paths = [bucket.copy("monday"), bucket.copy("tuesday").rstrip("/")]
    first = cli("show", *paths, "--exclude", "old", "--json").out
    assert first.replace(bucket.at(), "") == cli("show", "monday", "tuesday", "--exclude", "old", "--json").out
    assert max(collections.Counter(bucket.downloads()).values()) == 1
    assert (cli("show", *paths, "--exclude", "old", "--json").out, bucket.downloads()) == (first, [])
    bucket.put("tuesday/records.jsonl", lines("other"))
    assert "other" in ids_in(paths[1]) and bucket.downloads() == ["tuesday/records.jsonl"]


@pytest.mark.long
def test_other_things_that_a_path_may_be(cli, bucket):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/a.jsonl", lines("zipped"))
    assert cli("export", night(1), "--out", "e.duckdb").status == 0
    assert cli("export", night(2), "--out", "folder", "--format", "parquet").status == 0
    paths = [bucket.put("a.zip", packed.getvalue()), bucket.put("odd name #1 %20 é", lines("named"))]
    paths += [bucket.put("e.duckdb", Path("e.duckdb").read_bytes()), bucket.copy("folder")]
    assert ids_in(*paths) == sorted(["named", "zipped", *ids_of(1, 2)])
    settings = bucket.put("meshhub.toml", b'[applications.shop]\nteam = "sales"')
    query = bucket.put("q.sql", b"select record ->> 'executionId' from raw_records")
    assert (
        cli("sql", paths[1], "--config", settings, "--team", "sales", "--file", query, "--format", "csv").out.split()[
            -1
        ]
        == "named"
    )


@pytest.mark.long
def test_a_listing_of_several_pages(bucket):
    for number in range(2100):
        bucket.put(f"many/{number:04}.jsonl", lines(f"{number:04}"))
    assert ids_in(bucket.at("many")) == [f"{number:04}" for number in range(2100)]


@pytest.mark.parametrize("mishap", ["fail", "cut"])
def test_each_request_fails_once(bucket, in_ranges, mishap):
    ids = [f"{number:03}" for number in range(120)]
    bucket.put("in/large.jsonl", lines(*ids[:100]))
    bucket.put("in/packed.jsonl.gz", gzip.compress(lines(*ids[100:119]), 0))
    bucket.put("in/small.jsonl", lines(ids[119]))
    asked = collections.Counter()
    bucket.proxy.mishap = lambda _, path: mishap if (asked.update([path]) or asked[path] % 5 == 1) else None
    bucket.proxy.delay_s = 0.01
    assert ids_in(bucket.at("in")) == ids


def test_an_object_that_changes_while_it_is_read_is_read_anew(bucket, in_ranges):
    old, new = ([f"{age}-{number:03}" for number in range(100)] for age in ("old", "new"))
    address, asked = bucket.put("a.jsonl", lines(*old)), []

    def replace_it_once(method, path):
        asked.extend([path] if method == "GET" and path.endswith("a.jsonl") else [])
        if len(asked) == 4:
            bucket.put("a.jsonl", lines(*new))

    bucket.proxy.mishap = replace_it_once
    assert ids_in(address) == new


def test_each_failure_is_one_line_that_says_what_to_set(cli, bucket, monkeypatch):
    def refusal(address, **changed):
        with monkeypatch.context() as patch:
            for name, value in changed.items():
                patch.delenv(name) if value is None else patch.setenv(name, value)
            outcome = cli("show", address)
        assert outcome.status in (2, 3) and outcome.err.count("\n") == 1 and "secret" not in outcome.err
        return outcome.err

    address = bucket.put("a.jsonl", lines("a"))
    assert "there is no bucket absent: check its name" in refusal("s3://absent/traces/")
    assert "no such object" in refusal(bucket.at("nothing"))
    assert re.search("access is denied.*AWS_PROFILE", refusal(address, AWS_SECRET_ACCESS_KEY="another-secret"))
    assert "no credentials: set AWS_ACCESS_KEY_ID" in refusal(
        address, AWS_ACCESS_KEY_ID=None, AWS_SECRET_ACCESS_KEY=None
    )
    assert "no such profile" in refusal(address, AWS_PROFILE="absent")
    assert "holds credentials" in refusal("s3://key:secret@mesh/a") and "holds credentials" in refusal(
        "az://mesh/a?sig=secret"
    )
    assert "an empty part" in refusal("s3://mesh//traces")
    monkeypatch.setitem(clients._RETRIES, "max_retries", 1)
    bucket.proxy.mishap = lambda *_: "fail"
    assert "keeps answering with status 500" in refusal(address, AWS_REGION="us-east-2")


@pytest.mark.parametrize("command", [["show", "--html"], ["export", "--out"]])
def test_no_other_output_goes_to_a_folder_named_like_an_address(cli, command):
    refused = cli(command[0], night(0), command[1], "s3://mesh/out")
    assert (refused.status, "only `ingest --into` writes to a bucket" in refused.err) == (2, True)
    assert not Path("s3:").exists()


def test_a_profile_gives_the_credentials_the_region_and_the_endpoint(bucket, monkeypatch):
    Path("config").write_text(f"[profile ci]\nregion = {s3.REGION}\nendpoint_url = {bucket.proxy.endpoint}\n")
    Path("credentials").write_text(f"[ci]\naws_access_key_id = {s3.KEY_ID}\naws_secret_access_key = {s3.SECRET}\n")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_ENDPOINT_URL"):
        monkeypatch.delenv(name)
    for name, value in (("PROFILE", "ci"), ("CONFIG_FILE", "config"), ("SHARED_CREDENTIALS_FILE", "credentials")):
        monkeypatch.setenv(f"AWS_{name}", value)
    # Checked before any request, so that a mistake here cannot reach a real cloud.
    address = bucket.put("a.jsonl", lines("a"))
    assert clients.client_for(objects.Address("s3", s3.BUCKET, "")).config["endpoint"] == bucket.proxy.endpoint
    assert ids_in(address) == ["a"]


@pytest.mark.long
def test_a_commit_whose_answer_is_lost_counts_once_and_a_full_bucket_changes_nothing(cli, bucket, ingest, monkeypatch):
    monkeypatch.setitem(clients._RETRIES, "max_retries", 2)
    lost = set()

    def lose_each_first_answer(method, path):
        if method == "PUT" and path.endswith(".json") and path not in lost:
            return lost.add(path) or "lose the answer"
        return None

    bucket.proxy.mishap = lose_each_first_answer
    assert (ingest(night(0), into=bucket.at("h"))["new"], len(lost)) == (1, 2)
    before = bucket.keys()
    bucket.proxy.mishap = lambda method, path: "full" if method == "PUT" and "own_spend" in path else None
    assert "status 507" in cli("ingest", night(1), "--into", bucket.at("h")).err
    assert ids_in(bucket.at("h")) == ids_of(0) and set(before) <= set(bucket.keys())
    [key] = [each for each in before if each.endswith(".records.parquet")]
    bucket.put(key, bucket.read(key)[::-1])
    assert f"{key}: is damaged" in cli("validate", bucket.at("h")).out + cli("validate", bucket.at("h")).err
    bucket.delete(key)
    assert f"{key}: cannot be read: no such object" in cli("sql", bucket.at("h"), "-c", IDS, "--no-cache").err


def test_the_manuals_nightly_commands_on_a_collectors_bucket(cli, bucket):
    """The S3 exporter writes one document an object, in folders by the minute, and marks a gzipped one as encoded."""

    def collector_writes(day):
        times, folder = (day * 86_400, day * 86_400 + 2), f"traces/year=2026/month=10/day={16 + day}/hour=09/minute=00"
        spans = trace(f"desk{day}", span(1, None, agent("helper"), at=times), span(2, 1, chat(9, cost=0.5), at=times))
        bucket.put(f"{folder}/traces_{day}1.json", json.dumps(spans[0]).encode())
        bucket.put(
            f"{folder}/traces_{day}2.json.gz", gzip.compress(json.dumps(spans[1]).encode()), ContentEncoding="gzip"
        )

    recipe = re.findall(
        r"^meshhub (.*s3://bucket/.*?)(?: +#.*)?$", (ROOT / "docs/history.md").read_text(), re.MULTILINE
    )[:2]
    taking, showing = (shlex.split(each.replace("s3://bucket/", bucket.at())) for each in recipe)
    for day in (1, 12):
        collector_writes(day)
        taken = cli(*taking, "--now", NOW, "--json").result
        assert not any(each.startswith("traces/") and "day=17" in each for each in bucket.downloads()) or day == 1
    assert (taken["new"], taken["known"]) == (2, 2)
    assert cli(*showing, "--now", NOW, "--json").result["spend"]["totalUsd"] == 1
    assert "desk12" in Path("mesh.html").read_text()
    assert not any(s3.SECRET.encode() in bucket.read(each) for each in bucket.keys("history/"))
    bucket.downloads()
    assert cli(*showing, "--now", NOW).status == 0 and [each for each in bucket.downloads() if "/data/" in each] == []
    assert cli("show", bucket.at(), "--json").result["inputs"]["passedOver"] == [bucket.at("history")]
