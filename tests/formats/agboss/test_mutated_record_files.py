"""Whatever a line holds, it is read or refused, and the same way by the fast parser and the careful one."""

import copy
import json
import random

import pytest

import meshhub
from tests.reference.answers import of_meshhub
from tests.support.declared import eval_run, snapshot
from tests.support.loading import asked, line, written
from tests.support.records import at, call, child, origin, record, step

TIMES = {"startedAt": at(0), "endedAt": at(1)}
WORK = {
    "error": {"code": "limit.x", "message": "m", "cause": {"code": "mesh.y"}},
    "steps": [step(decision="route:a", usd=0.5, **TIMES)],
    "toolCalls": [call("k", ("b", "2"), refused=False, **TIMES)],
}
TRACE = [{"caller": "c", "model": "m", "inputTokens": 1, "outputTokens": 2, "costUsd": 0.5}]
FULL = record("a", "1", origin=origin("z", "0", "j"), children=[child("c", **WORK)], input={"a": [1]}, **WORK)
FULL["spend"] = {"totalUsd": 1, "trace": TRACE}
VALUES = [None, True, 0, -1, 1.0, 2.5, -0.0, 1e-320, 1e15, 1e16, 10**30, "", "1", "true", "\0"]
UNPARSED = [float("inf"), "\udc00", [[]]]
VALUES += [[], [None], [{}], {}, {"code": "x"}, at(5), "2026-10-16", "0001-01-01T00:00:00+01:00"]
SPLINTERS = [bytes([each]) for each in b'{}[]",:\\-+.0eE \t\r\0\x7f\x80\xff'] + [
    b"\xed\xa0\x80",
    b"\\u",
    b"/**/",
    b"NaN",
]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in ((value, key), *places(value[key]))]


def with_another_value(chance, number, *, keep_type=False):
    made = json.loads(json.dumps(FULL).replace('"1"', f'"e{number}"').replace('"k"', f'"k{number}"'))
    holder, key = chance.choice(places(made))
    alike = [each for each in VALUES if each is None or json_type(each) is json_type(holder[key])]
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(chance.choice(alike if keep_type else VALUES + UNPARSED))
    return json.dumps(made).encode()


def json_type(value):
    return float if type(value) is int else type(value)


def with_other_bytes(chance, content):
    start = chance.randrange(1, len(content))
    return content[:start] + chance.choice([b"", *SPLINTERS]) + content[start + chance.choice([0, 1, 1, 5]) :]


def both_ways(rows, question, monkeypatch, tmp_path):
    """A line with a space before it is left to the careful parser."""
    found = []
    for way, lead in {"fast": b"", "careful": b" "}.items():
        written(tmp_path / way / "a.jsonl", b"".join(lead + row + b"\n" for row in rows))
        monkeypatch.chdir(tmp_path / way)
        found.append(question("a.jsonl", skip_bad_lines=True, cache=False))
    return found


@pytest.mark.parametrize("seed", range(2))
def test_the_parsers_agree_on_every_figure(seed, monkeypatch, tmp_path):
    chance = random.Random(seed)
    # A value of another type sends its line's neighbours to the careful parser too, so those come last.
    rows = [with_another_value(chance, number, keep_type=number < 900) for number in range(1000)]
    fast, careful = both_ways(rows, of_meshhub, monkeypatch, tmp_path)
    assert fast == careful
    assert 200 < fast["records"] < 800


def is_read(row):
    try:
        meshhub.load(written("one.jsonl", row + b"\n"), cache=False, threads=1).close()
    except meshhub.InputError:
        return False
    return True


def test_the_fast_parser_lets_no_line_through_that_the_careful_one_refuses():
    chance = random.Random(3)
    rows = [with_other_bytes(chance, json.dumps(FULL).encode()) for _ in range(80)]
    rows += [with_another_value(chance, number) for number in range(40)]
    refused = [row for row in rows if not is_read(b" " + row)]
    assert len(refused) > 60
    assert [row for row in refused if is_read(row)] == []


def test_the_parsers_agree_on_times(monkeypatch, tmp_path):
    days = ["2026-10-16T", "2026-10-16 ", "20261016T", "2026-02-29T", "0001-01-01T", "9999-12-31T"]
    clocks = ["09", "09:30", "23:59:60", "24:00:00", "093000", "23:59:59.9999999", "09:30:00,5", "09:30:00."]
    zones = ["", "Z", "z", "+02", "-0230", "+02:30", "+24:00", "+00:60", " UTC"]
    times = [day + clock + zone for day in days for clock in clocks for zone in zones]
    rows = [line(application={"name": time}, startedAt=time).strip() for time in times]
    fast, careful = both_ways(rows, lambda *path, **options: asked("health", *path, **options), monkeypatch, tmp_path)
    assert fast == careful
    assert 20 < len(fast) < len(times)


def test_every_level_of_deep_records_is_read():
    """Enough of each depth for the fast parser's second pass, and some too deep for it."""
    levels = {f"e{number}": number % 16 for number in range(320)}
    rows = []
    for name, depth in levels.items():
        children, error = [], {"code": "first"}
        for level in range(depth):
            children, error = [child(f"{name}-{level}", children=children)], {"code": "next", "cause": error}
        rows.append(line(name, children=children, error=error))
    with meshhub.load(written("a.jsonl", b"".join(rows)), cache=False) as hub:
        counts = hub.sql("select (select count(*) from child_executions), (select count(*) from errors)").fetchall()
    assert counts == [(sum(levels.values()), sum(levels.values()) + len(levels))]


def test_a_damaged_file_of_any_kind_gives_a_result_or_a_coded_error(cli):
    chance, statuses = random.Random(4), set()
    for document in [FULL, snapshot("a"), eval_run("a")] * 12:
        written("x.json", with_other_bytes(chance, json.dumps(document).encode()))
        shown = cli("show", "x.json", "--json", "--no-cache")
        assert shown.envelope["ok"] or shown.error["code"].startswith("hub.input-"), shown.err
        statuses.add(shown.status)
    assert statuses == {0, 3}
