"""Whole lines are read when a query asks for them, and only from the files as they were loaded."""

import json

import pyarrow as pa
import pytest

import meshhub
from meshhub.views import raw_lines
from tests.support.loading import line, lines, use_blocks_of, written
from tests.views.asking import rows


@pytest.fixture
def lines_read(monkeypatch):
    """The lines that were fetched from the files."""
    fetched, read_lines = [], raw_lines.read_lines

    def watched(source, spans):
        for text in read_lines(source, spans):
            fetched.append(text)
            yield text

    monkeypatch.setattr(raw_lines, "read_lines", watched)
    return fetched


def test_each_row_holds_the_line_that_counts(demo, roots):
    found = {key: json.loads(text) for key, text in rows(demo, "select execution_id, record from raw_records")}
    assert found == {root.id: root.record for root in roots}


@pytest.mark.parametrize("ending", ["", ".gz", ".zst"])
def test_lines_as_people_have_them(tmp_path, monkeypatch, ending):
    use_blocks_of(monkeypatch, 700)
    monkeypatch.setattr(raw_lines, "_INDEX_ROWS", 2)
    monkeypatch.setattr(raw_lines, "_BATCH_BYTES", 100)
    inputs = ["café", "cut \ud83d", "\ude00 rest", "whole \U0001f600", "not an escape \\ud83d", "\\\ud83d"]
    content = b"\r\n".join(line(f"e{n}", input=text).replace(b"\n", b"\r\n") for n, text in enumerate(inputs))
    file = tmp_path / f"a[1]'.jsonl{ending}"
    with pa.output_stream(file) as stream:
        stream.write(b"\xef\xbb\xbf" + content.rstrip())
    expected = ["café", "cut \ufffd", "\ufffd rest", "whole \U0001f600", "not an escape \\ud83d", "\\\ufffd"]
    with meshhub.load(file, cache=False) as hub:
        assert rows(hub, "select record ->> 'input' from raw_records order by line") == [(each,) for each in expected]
        assert rows(hub, "select line, record ->> 'input' from raw_records where execution_id = 'e3'") == [
            (7, inputs[3])
        ]


def test_only_the_lines_that_a_query_needs_are_read(demo, roots, lines_read):
    assert rows(demo, "select count(*) from raw_records") == [(len(roots),)]
    assert lines_read == []
    query = "select record ->> 'status' from raw_records where execution_id = ?"
    assert rows(demo, query, [roots[5].id]) == [(roots[5].record["status"],)]
    assert [json.loads(text) for text in lines_read] == [roots[5].record]


def test_filters_on_the_line_itself_and_self_joins(demo, roots):
    failed = sum(root.record["status"] == "failed" for root in roots)
    query = """select count(*) from raw_records a join raw_records b using (execution_id)
        where a.record is not null and a.record::varchar > '' and (b.record ->> 'status') = 'failed'"""
    assert rows(demo, query) == [(failed,)]


def test_a_join_streams_the_lines_and_does_not_hold_them(tmp_path, monkeypatch, lines_read):
    monkeypatch.setattr(raw_lines, "_BATCH_BYTES", 1000)
    with meshhub.load(written(tmp_path / "a.jsonl", lines(3000)), cache=False, threads=1) as hub:
        query = "select record from executions join raw_records using (application, tenant_id, execution_id) limit 1"
        assert len(rows(hub, query)) == 1
    assert len(lines_read) < 3000


def test_a_file_that_changed_is_refused_and_other_views_still_answer(tmp_path):
    file = written(tmp_path / "a.jsonl", lines(3))
    with meshhub.load(file) as hub:
        earlier = hub.sql("select record from raw_records")
        file.write_bytes(lines(3, prefix="f"))
        with pytest.raises(meshhub.InputError, match=r"a\.jsonl: cannot be read: it has changed since it was loaded"):
            hub.sql("from raw_records")
        with pytest.raises(Exception, match="it has changed since it was loaded"):
            earlier.fetchall()
        assert rows(hub, "select max(execution_id) from executions") == [("e2",)]


def test_a_file_that_changes_during_a_script_is_bad_input(cli):
    written("a.jsonl", lines(3))
    outcome = cli("sql", "a.jsonl", "-c", "copy (select 1) to 'a.jsonl'; select record from raw_records")
    assert (outcome.status, outcome.out) == (3, "")
    assert outcome.err == "[hub.input-unreadable] a.jsonl: cannot be read: it has changed since it was loaded\n"
