"""An execution's attributes and scores, and whole spans read again from the files."""

import json

import pytest

import meshhub
from benchmarks.traces.telling import boxed
from tests.support.loading import written
from tests.support.spans import SERVER, agent, chat, span, trace, traces_file

PRIVATE = {
    "input.value": "said",
    "final_result": "said",
    "my.userPrompt": "said",
    "http.request.header.x-team": "said",
    "db.statement": "said",
    "process.command_line": "said",
    "OPENAI_API_KEY": "said",
    "callback": "https://example.test/?said",
    "long": "said" * 25 + "!",
}
_SCORE = {
    "gen_ai.evaluation.name": "helpful",
    "gen_ai.evaluation.score.value": 0.5,
    "gen_ai.evaluation.explanation": "said",
}
_ASKED = {
    "gen_ai.input.messages": '[{"role": "user", "parts": [{"type": "text", "content": "said"}]}]',
    "gen_ai.output.messages": '[{"role": "assistant", "parts": [{"type": "text", "content": "heard"}]}]',
}
DESK = trace(
    "desk",
    span(1, None, {"plan": "gold", "seats": 3, "is_trial": False, "noisy.id": "x", "exact": "é" * 50} | PRIVATE),
    span(2, 1, agent("helper") | {"plan": "of the agent", "prompt.version": "7"}),
    span(3, 2, chat(9) | _ASKED | {"flag.variant": "b", "inner": "no"} | PRIVATE),
    span(4, 3, {"seats": 9}, service="stock", kind=SERVER),
    span(5, 1, events=[{"name": "gen_ai.evaluation.result", "attributes": boxed(_SCORE)}, {"name": "other"}]),
    resource={"region": "north"},
)
CONFIG = b'[attributes]\nkeep = ["flag.*", "input.*", "*_KEY"]\ndrop = ["noisy.*", "gen_ai.*", "service.*"]\n'


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return traces_file(tmp_path_factory.mktemp("kept") / "spans.jsonl", DESK)


@pytest.fixture(scope="module")
def hub(file):
    with meshhub.load(file, config=written(file.with_name("meshhub.toml"), CONFIG)) as hub:
        yield hub


def test_an_execution_has_its_own_attributes_and_those_of_its_caller(hub):
    def of(application):
        rows = hub.sql("select key, value, source from attributes where application = ?", [application]).fetchall()
        return {key: (value, source) for key, value, source in rows}

    own = {
        "plan": "gold",
        "seats": "3",
        "is_trial": "false",
        "exact": "é" * 50,
        "prompt.version": "7",
        "flag.variant": "b",
    }
    region = {"region": ("north", "resource")}
    assert of("desk") == {key: (value, "span") for key, value in own.items()} | region
    assert of("stock") == {key: (value, "caller") for key, value in own.items()} | region | {"seats": ("9", "span")}


def test_nothing_private_is_in_the_flat_table_whatever_keep_says(hub):
    assert hub.sql("select count(*), count_if(spans::varchar like '%said%') from flat.spans as spans").fetchall()[
        0
    ] == (5, 0)


def test_a_score(hub):
    assert hub.sql("select application, name, value, label from scores").fetchall() == [("desk", "helpful", 0.5, None)]


def test_raw_spans_has_all_that_was_written(hub):
    query = "select line, attributes ->> 'input.value', span ->> 'name' from raw_spans where span_id = ?"
    assert hub.sql(query, [f"{3:016x}"]).fetchall() == [(3, "said", "span-3")]
    assert hub.sql("select count(span), sum((attributes ->> 'seats')::int) from raw_spans").fetchall()[0] == (5, 12)


def test_the_radar_takes_its_samples_from_the_spans(cli, file):
    (decision,) = cli("radar", file, "--step", "helper", "--samples", "--json").result["decisions"]
    said = [json.loads(text) for text in _ASKED.values()]
    assert [decision["sample"][key] for key in ("input", "output", "line")] == [*said, 3]
