"""A rule whose test `Empty unless` finds no row is not run, so its file must say truly what it would have given."""

import json
import random

from meshhub.common.settings import Settings
from meshhub.common.sql_files import SQL_FOLDER
from meshhub.dataset import read_dataset
from tests.shards import inputs
from tests.support.spans import chat, span, trace

RULES = [
    f"otlp.{each.stem}" for each in (SQL_FOLDER / "sources/otlp").glob("*.sql") if "Empty unless" in each.read_text()
]


def skipped_rules(lines):
    """Holds each rule that is skipped for these spans against its own query, and returns their names."""
    inputs.write_lines("hub/spans.jsonl", lines)
    with read_dataset(["hub"], Settings(), None) as dataset:
        engine = dataset.engine
        skipped = {rule: query for rule in RULES if (query := engine.query_for(rule)) != engine.text_of(rule)}
        for rule, query in skipped.items():
            with engine.connection(engine.text_of(rule)) as connection:
                rows = connection.execute(engine.text_of(rule)).fetchall()
                assert (rows, connection.description) == ([], connection.execute(query).description), rule
    return set(skipped)


def test_a_plain_trace_skips_every_rare_rule():
    assert skipped_rules(map(json.dumps, trace("plain", span(1, None, chat(7))))) == set(RULES)


def test_a_rule_that_is_skipped_among_troubled_traces_would_have_given_no_row():
    assert set() < skipped_rules(inputs.span_lines(random.Random(1), 4)) < set(RULES)
