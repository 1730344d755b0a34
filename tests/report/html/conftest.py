import pytest

from tests.report.html.pages import parse
from tests.support.declared import save
from tests.support.records import export


@pytest.fixture
def write_inputs(tmp_path):
    """Saves records and documents in the folder `hub`."""

    def write(*inputs):
        export(tmp_path / "hub" / "records.jsonl", *(each for each in inputs if "executionId" in each))
        for number, document in enumerate(each for each in inputs if "executionId" not in each):
            save(tmp_path / "hub" / f"{number}.json", document)

    return write


@pytest.fixture
def page_of(cli, write_inputs, tmp_path):
    def show(*inputs, options=()):
        write_inputs(*inputs)
        outcome = cli("show", "hub", "--html", "page.html", *options)
        assert outcome.status == 0, outcome.err
        return parse((tmp_path / "page.html").read_text("utf-8"))

    return show
