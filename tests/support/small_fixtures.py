import pytest

from tests.support.records import export, record


@pytest.fixture
def small(tmp_path):
    """`in.jsonl` in the working directory: two executions a day apart."""
    return export(tmp_path / "in.jsonl", record("shop", "1", usd=0.25), record("shop", "2", start=86_400, usd=0.5))


@pytest.fixture
def partly(small):
    """The arguments of a load with a window and a skipped line, which leave execution 2."""
    with small.open("a") as stream:
        stream.write("not json\n")
    return ["in.jsonl", "--since", "2026-10-17", "--skip-bad-lines"]
