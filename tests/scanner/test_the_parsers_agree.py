"""Whatever the bytes, every parser gives the same rows, faults and counts as the careful one."""

import json
import random

import pytest

from meshhub.formats.agboss.record_lines import RECORDS
from meshhub.scanner.choice import ARROW, PYTHON, SCANNER
from tests.scanner import mutants
from tests.scanner.formats import EVERYTHING, FULL_EVERYTHING, FULL_RECORD, FULL_SPANS, SPANS
from tests.scanner.parsing import fed, parsed, rows_of

FORMATS = pytest.mark.parametrize(
    ("line_format", "full"), [(RECORDS, FULL_RECORD), (EVERYTHING, FULL_EVERYTHING)], ids=["records", "everything"]
)


def agreed(line_format, content, **options):
    careful = parsed(line_format, PYTHON, content, **options)
    for parser in (SCANNER, ARROW) if line_format.fallback else (SCANNER,):
        assert parsed(line_format, parser, content, **options) == careful, parser
    return careful


def lines(*values):
    return "".join(mutants.written(random.Random(0), {"version": 1} | each) + "\n" for each in values).encode()


@FORMATS
@pytest.mark.parametrize("seed", range(2))
def test_on_valid_and_mutated_lines(line_format, full, seed):
    chance = random.Random(seed)
    found = agreed(line_format, b"".join(mutants.mutant(chance, full) for _ in range(800)))
    assert min(len(found.faults), found.counts["values"]) > 200


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 30))])
def test_on_mutated_spans_up_to_their_flat_table(seed):
    chance = random.Random(seed)
    found = agreed(SPANS, b"".join(mutants.mutant(chance, FULL_SPANS) for _ in range(300)))
    assert min(len(found.faults), len(found.rows["spans"])) > 50


@FORMATS
def test_on_every_cut_of_a_line_at_the_end_of_a_buffer(line_format, full):
    line = mutants.written(random.Random(1), full).encode()
    for end in range(1, len(line) + 1):
        # The padding holds the rest of the line, which a scanner that read on would take.
        found = parsed(line_format, SCANNER, line[:end], padding=line[end:] + b"\n")
        assert found == parsed(line_format, PYTHON, line[:end])
        assert bool(found.faults) == (end < len(line))
    assert len(agreed(line_format, b"\n".join(line[:end] for end in range(1, len(line) + 1))).faults) == len(line) - 1


@FORMATS
def test_on_a_document_of_many_lines(line_format, full, left_to_python):
    document = json.dumps(full, indent=2).encode() + b"\r\n"
    found = parsed(line_format, SCANNER, document, is_document=True)
    assert not left_to_python
    assert found == parsed(line_format, PYTHON, document, is_document=True)
    assert parsed(line_format, SCANNER, document * 2, is_document=True).faults


@FORMATS
def test_the_scanner_itself_takes_every_spelling_of_a_valid_line(line_format, full, left_to_python):
    chance = random.Random(2)
    content = "".join(mutants.written(chance, full, oddness=0.2) + "\r\n" for _ in range(100)).encode()
    assert fed(line_format, SCANNER, b"\xef\xbb\xbf" + content)[2]["values"] == 100
    assert not left_to_python


def test_arrow_itself_takes_plain_records(left_to_python):
    assert fed(RECORDS, ARROW, (json.dumps(FULL_RECORD) + "\n").encode() * 50)[2]["values"] == 50
    assert not left_to_python


def test_the_scanner_rounds_as_python_does(left_to_python):
    chance = random.Random(3)
    texts = [each for _ in range(20_000) if (each := mutants.number(chance)) not in mutants.NUMBERS]
    texts = [each for each in texts if float(each) <= 1e15]
    tables, _, _ = fed(EVERYTHING, SCANNER, "".join(f'{{"version":1,"number":{each}}}\n' for each in texts).encode())
    assert tables["lines"]["number"].to_pylist() == [float(each) for each in texts]
    assert not left_to_python


@pytest.mark.parametrize("field", ["number", "whole", "integer", "word", "lenient", "digest", "unread"])
def test_on_numbers_at_the_edges(field):
    found = agreed(EVERYTHING, lines(*({field: mutants.Raw(each)} for each in mutants.NUMBERS)))
    assert 8 <= len(found.faults) < len(mutants.NUMBERS)  # the last eight are no JSON


@pytest.mark.parametrize("field", ["startedAt", "steps"])
def test_on_times(field):
    def with_time(time):
        return FULL_RECORD | {field: [FULL_RECORD[field][0] | {"startedAt": time}] if field == "steps" else time}

    found = agreed(RECORDS, "".join(json.dumps(with_time(each)) + "\n" for each in mutants.TIMES).encode())
    assert 50 < len(found.faults) + found.counts["masked"] < len(mutants.TIMES) - 50


def test_a_dictionary_holds_any_number_of_texts():
    words = [f"{number % 3000:0{number % 70}}" for number in range(9000)] + ["", None]
    tables, _, _ = fed(EVERYTHING, SCANNER, lines(*({"word": each} for each in words)))
    assert tables["lines"]["word"].to_pylist() == words
    assert len(tables["lines"]["word"].chunk(0).dictionary) == len(set(words) - {None})


def test_the_later_of_two_equal_keys_counts_however_it_is_spelled():
    content = b'{"version":1,"text":"a","\\u0074ext":"b","named":{"k":{"note":"c"},"k":{"note":"d"}}}'
    agreed(EVERYTHING, content)
    tables, _, _ = fed(EVERYTHING, SCANNER, content)
    assert [(row["line_text"], row["key"], row["note"]) for row in rows_of(tables["items"])] == [("b", "k", "d")]


def test_more_keys_of_pairs_than_the_scanner_remembers_are_told_apart(left_to_python):
    """They come twice, and some are too long to be remembered."""
    keys = [f"{start}.{'é' * (number % 50)}{number}.name" for number in range(700) for start in ("n", "prompt", "x")]
    content = lines({"grid": [[{"tags": [{"key": key, "value": "v"}]} for key in keys * 2]]})
    scanned = parsed(EVERYTHING, SCANNER, content)
    assert not left_to_python
    assert scanned == parsed(EVERYTHING, PYTHON, content)


@pytest.mark.parametrize("field", ["unread", "digest"])
def test_nesting_is_read_to_its_limit_and_refused_far_past_it(field, left_to_python):
    def nested(levels):
        return lines({field: mutants.Raw("[" * levels + "]" * levels)})

    assert not parsed(EVERYTHING, SCANNER, nested(499)).faults
    assert not left_to_python
    assert [fault[-2] for fault in agreed(EVERYTHING, nested(100_000)).faults] == ["hub.input-limit"]
