import random
from pathlib import Path

import pytest

from meshhub import MeshhubError
from meshhub.common import limits
from meshhub.common.config import read_config
from meshhub.gate.policy import policy_of
from tests.support.contract_meshes import NEEDS_REGION, bank, finding, found, shop
from tests.support.declared import a2a_import, save, snapshot

BROKEN = ("federation.incompatible-schema", "shop")
ACCEPT = f"""
[[accept]]
code = "federation.incompatible-schema"
application = "shop"
contract = "client"
message = '{NEEDS_REGION}'
reason = "the shop moves next week"
"""
SETTINGS = f"""
[limits]
max-failure-rate = "5%"
max-daily-spend = 12.5
max-undeclared-calls = 0

[applications."café.eu"]
max-p95 = "2s"
{ACCEPT}expires = 2026-11-01
"""


def test_an_accepted_problem_passes_and_shows_its_reason(write, check):
    write(shop(), bank("region"))
    outcome = check("--strict", config=ACCEPT)
    assert (outcome.status, found(outcome, "accepted")) == (0, [BROKEN])
    assert "accepted: the shop moves next week" in outcome.err


def test_an_acceptance_does_not_cover_a_second_break_of_the_contract(write, check):
    write(shop(), bank("region", "zone"))
    assert found(check(config=ACCEPT), "failed") == [BROKEN]


@pytest.mark.parametrize(("now", "status"), [("2026-10-31T23:59:59Z", "accepted"), ("2026-11-01", "failed")])
def test_an_acceptance_ends_when_it_expires(write, check, now, status):
    write(shop(), bank("region"))
    problem = finding(check("--now", now, config=ACCEPT + "expires = 2026-11-01"), *BROKEN)
    assert (problem["status"], problem["expiresAt"]) == (status, "2026-11-01T00:00:00.000Z")


def test_an_acceptance_that_matches_nothing_is_reported(write, check):
    write(shop(), bank())
    assert found(check(config=ACCEPT), "unchecked") == [("check.stale-acceptance", "shop")]
    assert check("--strict", config=ACCEPT).status == 5


def test_an_acceptance_does_not_hold_up_the_candidate_that_fixes_it(write, check):
    write(shop(), bank("region"))
    assert check("--strict", "--candidate", save(Path("next.json"), bank()), config=ACCEPT).status == 0


def test_an_accepted_gap_passes_strictly_but_is_not_something_checked(write, check):
    config = 'accept = [{code="check.dangling-contract", application="kiosk", contract="client", reason="a vendor"}]'
    kiosk = snapshot("kiosk", imports=[a2a_import("vendor")])
    write(kiosk)
    assert check("--strict", config=config).result["outcome"] == "nothing-to-check"
    write(kiosk, shop(), bank())
    assert check("--strict", config=config).status == 0


def test_settings_that_set_nothing_are_reported(write, check):
    write(shop(), bank())
    assert found(check(config=""), "unchecked") == [("check.input-warning", None)]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('[limit]\nmax-p95 = "1s"', "unknown key, 'limit' (did you mean limits?)"),
        ('[limits]\nmax_p95 = "1s"', "did you mean max-p95?"),
        ('max-p95 = "1s"', "belongs under [limits]"),
        ('[applications.shop.eu]\nmax-p95 = "1s"', "a name with a dot needs quotes"),
        ('[applications]\nmax-p95 = "1s"', "is not a table"),
        ("[limits]\nmax-daily-spend = nan", "limits.max-daily-spend 'nan'"),
        ("[limits]\nmax-daily-spend = 1.000", "decimals or thousands"),
        ("[limits]\nmax-failure-rate = 0.5", "fraction or a percentage"),
        ("[limits]\nmax-failure-rate = 5%", "needs quotes"),
        ("[limits]\nmax-p95 =\xa0'1s'", r"=\xa0'1s'"),
        ("[limits]\nmax-undeclared-calls = true", "not a string or a number"),
        ("[limits]\nmax-p95 = '1s'\nmax-p95 = '9s'\n", "line 3"),
        ("[accept]\nreason = 'x'", "[[accept]]"),
        (ACCEPT.replace("the shop moves next week", " "), "accept[0].reason"),
        (ACCEPT.replace("message", "# message"), "has no message"),
        (ACCEPT.replace("federation.incompatible-schema", "check.candidate"), "is not one of"),
        (ACCEPT + "expires = 2026-11-01T09:00:00", "without a zone"),
        (ACCEPT + "expires = '01/11/2026'", "accept[0].expires"),
        (SETTINGS.encode("utf-16"), "is not UTF-8"),
        (SETTINGS.encode("cp1252"), "is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "nest", id="deep"),
        pytest.param("#" * (limits.GATE_CONFIG_BYTES + 1), "past the limit", id="large"),
    ],
)
def test_settings_that_are_not_understood_are_refused(check, config, words):
    outcome = check(config=config)
    assert outcome.status == 3
    assert outcome.error["message"].startswith("gate.toml: ")
    assert words in outcome.error["message"]


def test_settings_saved_on_windows_read_the_same(tmp_path):
    path = tmp_path / "gate.toml"
    path.write_bytes(SETTINGS.replace("\n", "\r\n").encode("utf-8-sig"))
    policy = policy_of(read_config(path))
    expected = {"max-failure-rate": 0.05, "max-p95": 2000, "max-daily-spend": 12.5, "max-undeclared-calls": 0}
    assert policy.limits_of("café.eu") == expected
    assert [each.message for each in policy.acceptances] == [NEEDS_REGION]


def test_mutated_settings_give_sound_limits_or_a_coded_error(tmp_path):
    chance, path, read = random.Random(6), tmp_path / "gate.toml", 0
    values = [
        b"nan",
        b"-inf",
        b"-1",
        b"1e999",
        b"[]",
        b"[1]",
        b"{}",
        b"{a=1}",
        b"true",
        b"09:00:00",
        b"0001-01-01",
        b"''",
    ]
    for _ in range(1500):
        lines = SETTINGS.encode().split(b"\n")
        for at in chance.sample(range(len(lines)), chance.randint(1, 2)):
            line, cut = lines[at], chance.randrange(len(lines[at]) + 1)
            swapped = line.partition(b"=")[0].strip(b"[]") + b"=" + chance.choice(values)
            lines[at] = chance.choice(
                [b"", swapped, chance.choice(lines), line[:cut] + chance.randbytes(1) + line[cut:]]
            )
        path.write_bytes(b"\n".join(lines))
        try:
            policy = policy_of(read_config(path))
        except MeshhubError as error:
            assert error.code == "check.config"
        else:
            read += 1
            assert all(0 <= limit < 10**25 for limit in policy.limits_of("café.eu").values())
    assert 0 < read < 1500
