import os
import subprocess
from pathlib import Path

import pytest

from tests.support.contract_meshes import NEEDS_REGION, bank, finding, found, shop
from tests.support.declared import a2a_import, eval_run, save, snapshot
from tests.support.places import MESHHUB, SHARED, needs_shared
from tests.support.records import at, call, origin, record

BROKEN = ("federation.incompatible-schema", "shop")


def candidate(document, path="next.json"):
    return "--candidate", save(Path(path), document)


@needs_shared
def test_the_published_snapshots_pass_and_their_breaking_candidates_fail(cli):
    compatible, breaking = SHARED / "real" / "compatible", SHARED / "real" / "breaking"
    assert cli("check", compatible, "--strict").status == 0
    billing = cli("check", compatible, "--candidate", breaking / "billing.describe.json")
    assert billing.status == 5
    assert 'field "accountRegion" is now required' in billing.out
    assert "usage unknown" in billing.out
    catalog = cli("check", compatible, "--candidate", breaking / "catalog.describe.json", "--json")
    assert found(catalog, "failed") == [("federation.missing-target", "triage-gateway-application")]


def test_a_problem_fails_with_its_message_blast_radius_and_usage(write, check):
    write(shop(), bank("region"), record("shop", "s", toolCalls=[call("k1"), call("k2", status="failed")]))
    outcome = check()
    assert (outcome.status, outcome.result["passed"], outcome.result["outcome"]) == (5, False, "failed")
    problem = finding(outcome, *BROKEN)
    assert problem["message"] == NEEDS_REGION
    assert problem["blastRadius"] == [{"application": "shop", "workflow": "flow", "tool": "tool"}]
    assert problem["usage"] == {"isKnown": True, "calls": 2, "failedCalls": 1, "lastSeenAt": at(0)}


@pytest.mark.parametrize("documents", [(), (bank(),), (shop(),), (record("shop", "s"), eval_run("shop"))])
@pytest.mark.parametrize("form", ["text", "markdown", "github", "junit"])
def test_a_gate_with_nothing_to_check_is_not_green(write, cli, documents, form):
    outcome = cli("check", write(*documents), "--format", form)
    assert outcome.status == 5
    assert "nothing to check" in outcome.out


def test_without_snapshots_a_gate_with_nothing_to_check_suggests_a_limit(write, cli):
    last = cli("check", write(record("shop", "s"))).out.splitlines()[-1]
    assert "--max-failure-rate" in last and "snapshot" not in last and "candidate" not in last


@pytest.mark.parametrize(
    ("extra", "unchecked"),
    [
        (snapshot("kiosk", imports=[a2a_import("gone")]), ("check.dangling-contract", "kiosk")),
        (snapshot("early", contracts=None), ("check.undeclared-snapshot", "early")),
        (record("bank", "b", origin=origin("stranger", "x", "k")), ("check.undescribed-caller", "stranger")),
        (
            record("bank", "b") | {"application": {"name": "bank", "version": "1.0.1"}},
            ("check.undescribed-version", "bank"),
        ),
        (record("bank", "b", toolCalls=[call("k", startedAt="[masked]")]), ("check.input-warning", None)),
    ],
)
def test_what_could_not_be_checked_is_listed_and_fails_only_when_strict(write, check, extra, unchecked):
    write(shop(), bank(), extra)
    lenient = check()
    assert (lenient.status, found(lenient, "unchecked")) == (0, [unchecked])
    assert check("--strict").status == 5


@pytest.mark.parametrize("version", ["0.9.0", "1.0.0", "2.0.0"])
def test_a_candidate_stands_in_at_any_version(write, check, version):
    write(shop(), bank())
    outcome = check(*candidate(bank("region", version=version)))
    assert (outcome.status, found(outcome, "failed")) == (5, [BROKEN])
    assert outcome.result["candidates"] == [{"name": "bank", "version": version, "file": "next.json"}]


@pytest.mark.parametrize(
    ("required", "status", "exit_status"),
    [
        (("region", "zone"), "existing", 0),
        (("zone",), "existing", 0),
        ((), "fixed", 0),
        (("region", "zone", "floor"), "failed", 5),
        (("floor",), "failed", 5),
    ],
)
def test_only_a_problem_that_the_candidate_brings_fails(write, check, required, status, exit_status):
    write(shop(), bank("region", "zone"))
    outcome = check("--strict", *candidate(bank(*required, version="1.1.0")))
    assert (outcome.status, found(outcome, status)) == (exit_status, [BROKEN])


def test_a_candidate_that_spreads_a_problem_to_another_workflow_fails(write, check):
    write(shop(), bank("region"))
    assert found(check(*candidate(shop(used_by=[("flow", "tool"), ("second", "tool")]))), "failed") == [BROKEN]


def test_two_candidates_are_judged_together(write, check):
    write(shop(), bank())
    assert check(*candidate(snapshot("bank"))).status == 5
    lone = snapshot("shop", imports=[a2a_import("post")])
    together = check(*candidate(snapshot("bank")), *candidate(lone, "shop.json"))
    assert (found(together, "failed"), together.result["outcome"]) == ([], "nothing-to-check")


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_a_candidate_among_the_inputs_is_not_its_own_baseline(write, check, version):
    write(shop(), bank())
    assert found(check(*candidate(bank("region", version=version), "hub/next.json")), "failed") == [BROKEN]


def test_a_copy_of_the_candidate_among_the_inputs_is_reported(write, check):
    write(shop(), bank("region"))
    assert found(check(*candidate(bank("region"))), "unchecked") == [("check.candidate", "bank")]


def test_a_candidate_cannot_pass_by_declaring_nothing(write, check):
    write(shop(), bank("region"))
    outcome = check(*candidate(snapshot("bank", contracts=None)))
    assert (outcome.status, found(outcome, "failed"), found(outcome, "fixed")) == (5, [("check.candidate", "bank")], [])


def test_a_candidate_that_no_contract_involves_is_reported(write, check):
    write(shop(), bank())
    assert found(check(*candidate(snapshot("bnak"))), "unchecked") == [("check.candidate", "bnak")]


@pytest.mark.parametrize(
    ("paths", "status", "words"),
    [
        (["absent.json"], 3, "no such file"),
        (["hub"], 2, "is a folder"),
        (["hub/records.jsonl"], 3, "is an export"),
        (["hub/002.json"], 3, "is an eval run"),
        (["hub/001.json", "hub/001.json"], 2, "given twice for bank"),
    ],
)
def test_a_candidate_that_is_not_one_snapshot_is_refused(write, check, paths, status, words):
    write(shop(), bank(), eval_run("bank"), record("bank", "b"))
    outcome = check(*(f"--candidate={path}" for path in paths))
    assert outcome.status == status
    assert words in outcome.error["message"]


def test_a_closed_pipe_does_not_turn_a_failure_green(write):
    write(shop(), bank("region"))
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed:
        assert subprocess.run([*MESHHUB, "check", "hub"], stdout=closed).returncode == 5
