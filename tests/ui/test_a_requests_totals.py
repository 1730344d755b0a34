"""A request's spend and tokens are those of all its executions, wherever they are shown or sorted by."""

import pytest

import meshhub
from tests.support.spans import chat, execution_id, span, trace, traces_file
from tests.ui.serving import serving

# The first service of `deep` spends least, and its request most.
DEEP = trace(
    "deep",
    span(1, None, {"session.id": "talk"}),
    span(2, 1, chat(100, 10, cost=0.25)),
    span(3, 1, chat(2000, 20, cost=4, cache_read_input_tokens=500), service="billing"),
    span(4, 1, chat(3), service="stock"),
)
SHALLOW = trace("shallow", span(1), span(2, 1, chat(7, cost=1)), span(3, 1, service="billing"))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return traces_file(tmp_path_factory.mktemp("totals") / "spans.jsonl", DEEP, SHALLOW)


@pytest.fixture(scope="module")
def client(file):
    with serving(file) as served:
        yield served


def test_the_view_has_the_totals_and_a_tree_keeps_its_roots_spend(file):
    columns = "spend_usd, unpriced_calls, model_calls, input_tokens, output_tokens, cache_read_tokens, thread_id"
    with meshhub.load(file) as hub:
        assert hub.sql(f"select {columns} from requests order by application").fetchall() == [
            (4.25, 1, 3, 2103, 31, 500, "talk"),
            (1, 0, 1, 7, 1, None, None),
        ]
        assert hub.sql("select spend_usd from trees order by application").fetchall() == [(0.25,), (1,)]


def test_the_tree_command(cli, file):
    asked = execution_id("deep", 3)
    assert "whole request: at least $4.25 · 3 model calls · 2,103 tokens in, 31 out" in cli("tree", asked, file).out
    tree = cli("tree", asked, file, "--json").result
    counts = {"modelCalls": 3, "inputTokens": 2103, "outputTokens": 31, "cacheReadTokens": 500}
    assert (tree["totals"], tree["root"]["spendUsd"]) == ({"spendUsd": 4.25, "unpricedCalls": 1} | counts, 0.25)


def test_costliest_first(client):
    lines = client.get("/trees", sort="spend").page.all("summary")
    assert [(line.one("b").text, line.all(".num")[-1].text) for line in lines] == [
        ("deep", "at least $4.25"),
        ("shallow", "$1.00"),
    ]


@pytest.mark.parametrize("number", [1, 3])
def test_the_page_of_any_of_its_executions_has_the_figures_of_the_whole_request(client, number):
    page = client.get("/execution", id=execution_id("deep", number)).page
    assert [each.text for each in page.one(".figures").all("b")] == ["10.0 s", "at least $4.25", "2,103", "31", "3"]
    assert ("one part of a request" in page.text) == (number == 3)
