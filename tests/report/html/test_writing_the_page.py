import base64
import hashlib
import os
import shutil
import subprocess

import pytest

from meshhub.common import limits
from tests.report.html.pages import called, failing, parse
from tests.support.declared import snapshot, workflow
from tests.support.places import DEMO, MESHHUB, ROOT
from tests.support.records import record


def test_the_envelope_names_the_page_and_its_folder_is_made(cli, tmp_path):
    outcome = cli("show", DEMO, "--html", "out/deep/mesh.html", "--json")
    size = (tmp_path / "out/deep/mesh.html").stat().st_size
    assert outcome.envelope["created"] == ["out/deep/mesh.html"]
    assert (outcome.result["report"], outcome.result["bytes"]) == ("out/deep/mesh.html", size)
    assert f"report → out/deep/mesh.html ({size / 1000:.1f} kB, self-contained)" in outcome.err
    assert [each["to"] for each in outcome.result["drift"]["undeclaredCalls"]] == ["billing"]


def test_without_html_nothing_is_created(cli, write_inputs):
    write_inputs(record("a", "e"))
    outcome = cli("show", "hub", "--json")
    assert "created" not in outcome.envelope
    assert not {"report", "bytes"} & outcome.result.keys()


def test_the_policy_admits_one_stylesheet_and_one_script_and_every_link_stays_on_the_page(cli, tmp_path):
    cli("show", DEMO, "--html", "mesh.html")
    page = parse((tmp_path / "mesh.html").read_text("utf-8"))
    (policy,) = (each["content"] for each in page.all("meta") if "http-equiv" in each.attributes)
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    for tag in ("style", "script"):
        digest = base64.b64encode(hashlib.sha256(page.one(tag).raw_text.encode()).digest()).decode()
        assert rules.pop(f"{tag}-src") == f"'sha256-{digest}'"
    assert rules == {"default-src": "'none'", "base-uri": "'none'", "form-action": "'none'"}
    attributes = [pair for each in page.walk() for pair in each.attributes.items()]
    assert not [name for name, _ in attributes if name in ("style", "src") or name.startswith("on")]
    ids = [f"#{value}" for name, value in attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert {value.partition("?")[0] for name, value in attributes if name == "href"} <= set(ids)


@pytest.mark.long
def test_the_bytes_do_not_depend_on_the_zone_the_locale_the_threads_or_the_cache(cli, tmp_path):
    cli("show", DEMO, "--html", "one.html", "--trees", 20)
    elsewhere = os.environ | {"TZ": "Pacific/Auckland", "LC_ALL": "C", "PYTHONHASHSEED": "7"}
    command = [*MESHHUB, "show", DEMO, "--html", "two.html", "--trees", "20", "--threads", "1", "--no-cache"]
    subprocess.run(command, env=elsewhere, check=True, capture_output=True)
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "two.html").read_bytes()


def test_past_16_mb_nothing_is_written_and_the_old_page_stays(cli, write_inputs, tmp_path):
    write_inputs(snapshot("a", workflows=[workflow(tools=[f"{n}{'x' * 100_000}" for n in range(161)])]))
    (tmp_path / "page.html").write_text("old")
    outcome = cli("show", "hub", "--html", "page.html", "--json")
    assert (outcome.status, outcome.error["code"]) == (2, "hub.report-too-large")
    assert (tmp_path / "page.html").read_text() == "old"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["hub", "page.html"]


def test_bad_input_leaves_the_old_page(cli, write_inputs, tmp_path):
    write_inputs(record("a", "e", spend=None))
    (tmp_path / "page.html").write_text("old")
    assert cli("show", "hub", "--html", "page.html").status == 3
    assert (tmp_path / "page.html").read_text() == "old"


@pytest.mark.parametrize("target", ["hub/records.jsonl", "link.html"])
def test_an_input_is_never_overwritten(cli, write_inputs, tmp_path, target):
    write_inputs(record("a", "e"))
    (tmp_path / "link.html").symlink_to("hub/records.jsonl")
    before = (tmp_path / target).read_bytes()
    outcome = cli("show", "hub", "--html", target)
    assert (outcome.status, "is one of the inputs" in outcome.err) == (2, True)
    assert (tmp_path / target).read_bytes() == before


@pytest.mark.parametrize("target", ["hub", "hub/records.jsonl/page.html"])
def test_an_unwritable_target_is_named(cli, write_inputs, target):
    write_inputs(record("a", "e"))
    outcome = cli("show", "hub", "--html", target, "--json")
    assert (outcome.status, outcome.error["code"]) == (2, "hub.output-unwritable")


@pytest.mark.parametrize("option", ["--trees=-1", "--trees=many", "--trees=1.5", "--trees=", "--html="])
def test_a_bad_option_is_refused_before_anything_is_read(cli, option):
    outcome = cli("show", "missing", option, "--json")
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value")


def test_the_page_states_its_window_and_the_lines_that_were_skipped(page_of):
    page = page_of(
        record("a", "e"), record("a", "bad", spend=None), options=["--skip-bad-lines", "--since", "2026-10-01"]
    )
    assert "from 2026-10-01T00:00:00.000Z" in page.one("#window").text
    assert "1 skipped line" in page.one("#warnings").text


def test_error_messages_are_on_the_page_only_when_asked_for(page_of):
    records = failing("e", message="card 4111")
    assert "card 4111" not in page_of(*records).text
    page = page_of(*records, options=["--messages"])
    assert all("card 4111" in page.one(view).text for view in ("#causes", "#trees"))


def test_large_trees_are_fewer_by_default_and_as_many_as_asked_for_otherwise(page_of, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_TREE_ROWS", 6)
    records = [each for n in range(5) for each in called("a", "b", f"e{n}")]
    assert "3 of 5 trees drawn, 2 left out" in page_of(*records).one("#trees").text
    assert len(page_of(*records, options=["--trees", 5]).all(".tree")) == 5


@pytest.mark.long
def test_compiled_templates_are_kept_only_when_python_keeps_bytecode(tmp_path):
    shutil.copytree(ROOT / "meshhub", tmp_path / "meshhub", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "sql", tmp_path / "meshhub" / "sql")
    folder = tmp_path / "meshhub" / "report" / "html" / "__pycache__"
    folder.mkdir()

    def kept(switch):
        command = [*MESHHUB, "show", DEMO, "--html", "mesh.html", "--no-cache"]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": switch}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        return list(folder.glob("*.jinja"))

    assert kept("1") == []
    assert kept("") != []


@pytest.mark.long
@pytest.mark.parametrize("name", ["orders", "billing", "payments-gateway", "wholesale"])
def test_a_narrowed_page_draws_the_neighbours_and_has_no_dead_link(cli, tmp_path, name):
    assert cli("show", DEMO, "--application", name, "--html", "mesh.html").status == 0
    page = parse((tmp_path / "mesh.html").read_text("utf-8"))
    assert [each["id"] for each in page.all("article")] == [f"app.{name}"]
    assert len(page.all(".map")[0].all(".box")) > 1
    places = {each["href"][1:].partition("?")[0] for each in page.all("a") if "href" in each.attributes}
    assert places <= {each.attributes.get("id") for each in page.walk()}
