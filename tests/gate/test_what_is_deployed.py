"""After a rollback, contracts hold against each version that still runs."""

from pathlib import Path

import pytest

import meshhub
from tests.support.contract_meshes import bank, finding, found, shop
from tests.support.declared import TEXT, a2a_import, fields, save, snapshot
from tests.support.records import at, record

BROKEN = ("federation.incompatible-schema", "shop")
OLD, NEW = bank("region", version="1.9.0"), bank(version="1.10.0")


def ran(version, start, name="bank"):
    return record(name, f"{version} at {start}", start=start) | {"application": {"name": name, "version": version}}


ROLLBACK = (ran("1.9.0", 0), ran("1.10.0", 10), ran("1.9.0", 20))


def versions(holder):
    return [each["version"] for each in holder]


@pytest.mark.parametrize(
    ("records", "status"),
    [
        (ROLLBACK, 5),
        ((*ROLLBACK, ran("1.10.0", 30)), 0),
        ((ran("1.9.0", 10), ran("1.10.0", 10)), 0),
        ((ran("1.9.0", 20),), 0),
    ],
)
def test_a_lower_version_counts_if_it_ran_after_the_highest(write, check, cli, records, status):
    write(shop(), OLD, NEW, *records)
    assert check().status == status
    assert cli("show", "hub", "--json").result["federation"]["problems"] == []


def test_the_finding_says_which_version_refuses(write, check):
    write(shop(), OLD, NEW, *ROLLBACK)
    outcome = check()
    assert versions(finding(outcome, *BROKEN)["versions"]) == ["1.9.0"]
    assert versions(outcome.result["deployed"]) == ["1.10.0", "1.9.0"]
    assert (found(outcome, "passed"), "with: bank 1.9.0" in outcome.err) == ([], True)


def test_the_start_of_a_window_does_not_hide_a_rollback(write, check):
    write(shop(), OLD, NEW, *ROLLBACK)
    assert (check("--since", at(15)).status, check("--until", at(15)).status) == (5, 0)


def test_a_rolled_back_consumer_meets_a_rolled_back_producer(write, check):
    def sending(version, **more):
        return snapshot("shop", version, imports=[a2a_import("bank", sends=fields(id=TEXT, **more))])

    write(sending("1"), sending("2", region=TEXT), OLD, NEW, *ROLLBACK, ran("2", 0, "shop"), ran("1", 5, "shop"))
    assert versions(finding(check(), *BROKEN)["versions"]) == ["1", "1.9.0"]


def test_a_candidate_replaces_all_and_may_not_bring_back_what_was_rolled_back(write, check):
    write(shop(), bank(version="1.9.0"), bank("region", version="1.10.0"), *ROLLBACK)
    again = check("--candidate", save(Path("next.json"), bank("region", version="1.11.0")))
    assert (again.status, found(again, "failed"), found(again, "existing")) == (5, [BROKEN], [])
    mended = check("--candidate", save(Path("next.json"), bank(version="1.11.0")))
    assert (mended.status, found(mended, "fixed"), "deployed" in mended.result) == (0, [BROKEN], False)


def test_a_stated_version_needs_no_records_and_overrules_them(write, check):
    write(shop(), OLD, NEW)
    stated = '[applications.bank]\nversion = "1.9.0"'
    assert (check("--deployed", "bank=v1.9.0").status, check(config=stated).status) == (5, 5)
    with meshhub.load("hub") as hub:
        assert (hub.check().passed, hub.check(deployed={"bank": "1.9.0"}).passed) == (True, False)
    write(shop(), OLD, NEW, *ROLLBACK)
    assert check("--deployed", "bank=1.10.0", "--strict", config=stated).status == 0


def test_a_stated_version_without_a_snapshot_is_refused(write, check):
    write(shop(), OLD, NEW)
    for flag, words in (("bank", "is not APP=VERSION"), ("bank=2", "1.9.0, 1.10.0"), ("bnak=1", "snapshots: none")):
        outcome = check("--deployed", flag)
        assert (outcome.status, words in outcome.error["message"]) == (2, True)
    for version in ('"2"', "1.10"):
        assert check(config=f"[applications.bank]\nversion = {version}").error["code"] == "check.config"
    assert found(check(config='[applications.bnak]\nversion = "1"'), "failed") == [
        ("check.unknown-application", "bnak")
    ]


def test_a_rollback_to_a_version_without_a_snapshot_is_unchecked(write, check):
    write(shop(), NEW, *ROLLBACK)
    outcome = check()
    assert (outcome.status, found(outcome, "unchecked")) == (0, [("check.undescribed-version", "bank")])
