import pytest

import meshhub
from meshhub.common.version import VERSION
from tests.support.places import ROOT


@pytest.mark.parametrize(("setting", "name"), [("", "scanner"), ("Arrow", "arrow"), ("python", "python")])
def test_the_version_names_the_parser_on_a_second_line(cli, monkeypatch, setting, name):
    monkeypatch.setenv("MESHHUB_PARSER", setting)
    first, second = cli("--version").out.splitlines()
    assert (first, second.split()[:2]) == (f"meshhub {VERSION}", ["parser:", name])


def test_a_parser_that_there_is_not_is_refused(cli, monkeypatch):
    monkeypatch.setenv("MESHHUB_PARSER", "simd")
    shown = cli("show", ROOT / "fixtures/hub", "--no-cache")
    assert shown.status == 2
    assert "MESHHUB_PARSER takes scanner, arrow or python" in shown.err


def test_without_the_scanner_arrow_reads_unless_the_scanner_is_asked_for(cli, monkeypatch):
    monkeypatch.setattr("meshhub.scanner.choice.is_scanner_built", lambda: False)
    assert "parser: arrow (pyarrow.json; the scanner was not built)" in cli("--version").out
    monkeypatch.setenv("MESHHUB_PARSER", "scanner")
    assert "where there is a C compiler" in cli("show", ROOT / "fixtures/hub", "--no-cache").err


@pytest.mark.parametrize("folder", ["hub", "traces"])
def test_a_hub_is_read_by_the_scanner_alone(folder, left_to_python, monkeypatch):
    monkeypatch.setattr("pyarrow.json.read_json", None)
    with meshhub.load(ROOT / "fixtures" / folder, cache=False) as hub:
        assert hub.inputs.records
    assert not left_to_python


@pytest.mark.long
def test_every_parser_gives_the_same_bytes(cli, monkeypatch, tmp_path):
    outputs = set()
    for name in ("scanner", "arrow", "python"):
        monkeypatch.setenv("MESHHUB_PARSER", name)
        shown = cli("show", ROOT / "fixtures/hub", "--no-cache", "--json", "--html", "mesh.html")
        outputs.add((shown.status, shown.out, shown.err, (tmp_path / "mesh.html").read_bytes()))
    assert [each[0] for each in outputs] == [0]
