"""A Collector never finishes its file, so every command reads the whole lines that it has."""

import json
import os
import time

import pytest

import meshhub
from meshhub.common.settings import Settings
from meshhub.dataset import read_dataset
from tests.support.loading import refusal, written
from tests.support.records import START
from tests.support.spans import span, trace


def lines(*traces):
    return b"".join(json.dumps(line).encode() + b"\n" for each in traces for line in each)


def ago(seconds):
    start = time.time() - seconds - START.timestamp()
    return start, start + 1


def whole_and_arriving():
    return lines(
        trace("whole", span(1, at=ago(10)), span(2, 1, at=ago(10))),
        trace("lost", span(2, 1, at=ago(1000))),
        trace("arriving", span(2, 1, at=ago(5))),
    )


def test_a_cut_line_and_a_trace_in_flight_are_left_out_without_a_warning(cli):
    file = written("spans.jsonl", whole_and_arriving() + lines(trace("cut", span(1, at=ago(1))))[:-40])
    with meshhub.load(file) as hub:
        assert (hub.applications, hub.inputs.in_flight) == (["lost", "whole"], 1)
        (warning,) = hub.warnings
        assert warning.startswith("1 span with a missing parent")
    assert "left out 1 trace still in flight" in cli("show", file).out


def test_a_file_that_grows_while_it_is_read_is_read_once():
    file = written("spans.jsonl", whole_and_arriving())

    def grow(*_):
        with file.open("ab") as stream:
            stream.write(lines(trace("later", span(1, at=ago(0))))[:-9])

    with read_dataset([file], Settings(), grow) as dataset:
        assert dataset.applications == ["lost", "whole"]


def test_a_cut_line_stays_an_error_if_the_file_or_its_spans_are_old():
    old_spans = written("copied.jsonl", lines(trace("old", span(1, at=ago(400)), span(2, 1, at=ago(400))))[:-9])
    old_file = written("left.jsonl", whole_and_arriving()[:-9])
    os.utime(old_file, (time.time() - 400,) * 2)
    assert all("the file ends inside it" in refusal(each) for each in (old_spans, old_file))


@pytest.mark.long
def test_an_export_keeps_a_trace_in_flight_until_the_rest_comes(cli):
    assert cli("export", written("spans.jsonl", whole_and_arriving()), "--out", "history.duckdb").status == 0
    rest = written("rest.jsonl", lines(trace("arriving", span(1, at=ago(6)))))
    with meshhub.load("history.duckdb", rest) as hub:
        assert hub.sql("select depth from spans where application = 'arriving' order by 1").fetchall() == [(0,), (1,)]
