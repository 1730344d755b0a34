"""Two more frameworks give what their stand-in model counted: see `recorded/README.md`."""

from pathlib import Path

import pytest

import meshhub


@pytest.mark.parametrize("framework", ["google-adk", "agent-framework"])
def test_the_figures_are_those_of_the_models_end(framework):
    with meshhub.load(Path(__file__).parent / "recorded" / f"{framework}.jsonl") as hub:
        assert hub.warnings == []
        sums = "sum(model_calls), sum(input_tokens), sum(cache_read_tokens), sum(output_tokens)"
        found = hub.sql(f"select workflow, count(*), count(error_code), {sums} from executions group by all").fetchall()
        assert found == [("sales_agent", 3, 1, 8, 11_063, 2560, 553)]
        assert hub.sql("select distinct agent from spans order by 1").fetchall() == [("sales_agent",), ("stock_agent",)]
