"""Where a difference arises, who has it, and whether it is worse. Each input is made so that the answer is known."""

from pathlib import Path

import pytest

import meshhub
from benchmarks import explaining as benchmark
from benchmarks.explaining import Request, write_requests
from benchmarks.generate.folder import write_hub
from benchmarks.generate.situations import situation_mesh
from meshhub.changes.explaining.groups import Comparison, Group
from meshhub.changes.explaining.search import Sample, Search, Trait
from meshhub.changes.explaining.verdicts import Pairing
from tests.support.places import DEMO, SHARED
from tests.support.records import at, call, error, export, origin, record, step
from tests.support.spans import CLIENT, SERVER, chat, span, tool, trace, traces_file


def explained(before, after, **options):
    old, new = export(Path("old.jsonl"), *before), export(Path("new.jsonl"), *after)
    with meshhub.load(old, cache=False, **options) as one, meshhub.load(new, cache=False, **options) as other:
        return {each.figure: each for each in one.diff(other).explanations}


def parts(explanation):
    """By application, kind and name. They must add up to the change."""
    found = {(each.application, it.kind, it.name): it.change for each in explanation.where for it in each.parts}
    assert sum(each.change for each in explanation.where) == pytest.approx(explanation.change)
    return pytest.approx(found, rel=1e-3)


def timed(start, end):
    return {"startedAt": at(start), "endedAt": at(end)}


def test_spend_is_split_by_what_moved_in_each_step():
    def line(step_name, tokens_in=1000, cached=0, tokens_out=100, model="small", price=1):
        usd = price * (tokens_in - cached + 0.25 * cached + 5 * tokens_out) / 1e6
        tokens = {"inputTokens": tokens_in, "cacheReadTokens": cached, "outputTokens": tokens_out}
        return {"caller": step_name, "model": model, "costUsd": usd, "costSource": "provider"} | tokens

    def fee(usd):
        return {"caller": "search", "model": "web", "costUsd": usd, "costSource": "tool"} | {
            "inputTokens": 0,
            "outputTokens": 0,
        }

    def spending(*lines):
        return [record("app", "e", spend={"totalUsd": sum(each["costUsd"] for each in lines), "trace": lines})]

    before = spending(
        line("loops"), line("grows", cached=400), line("talks", tokens_out=50), line("forgets", cached=600),
        line("switches"), line("pays", model="other"), fee(0.001),
    )  # fmt: skip
    after = spending(
        line("loops"), line("loops"), line("grows", 2000, cached=400), line("talks", tokens_out=250), line("forgets"),
        line("switches", model="large", price=3), line("pays", model="other", price=2), fee(0.004),
    )  # fmt: skip
    assert parts(explained(before, after)["spendUsd"]) == {
        ("app", "calls", "loops"): 0.0015,
        ("app", "inputTokens", "grows"): 0.001,
        ("app", "outputTokens", "talks"): 0.001,
        ("app", "cache", "forgets"): 0.00045,
        ("app", "model", "switches"): 0.003,
        ("app", "price", "pays"): 0.0015,
        ("app", "tools", "search"): 0.003,
    }


def test_time_follows_the_critical_path_into_receivers():
    def request(network, thinking, beside, pause):
        """desk's step calls billing and, beside it, a tool that always ends sooner. Then desk waits for a person."""
        end = 1 + network + thinking
        calls = [call("k", ("billing", "b"), **timed(1, end)), call("j", tool="lookup", **timed(1, 1 + beside))]
        pauses = [{"askedAt": at(end), "resolvedAt": at(end + pause)}]
        own = {"steps": [step(**timed(0, end))], "toolCalls": calls, "pauses": pauses}
        called = {"steps": [step("writer", **timed(50, 50 + thinking))], "origin": origin("desk", "d", "k")}
        return [
            record("desk", "d", seconds=end + pause, **own),
            record("billing", "b", start=50, seconds=thinking, **called),
        ]

    found = explained(request(1, 4, 1, 10), request(3, 9, 8, 11))["durationMs"]
    assert parts(found) == {
        ("billing", "model", "writer"): 5000,
        ("billing", "wait", "desk"): 2000,
        ("desk", "paused", None): 1000,
    }
    assert found.where[0].application == "billing"


def test_a_wait_lies_with_the_caller_whose_every_call_slowed_and_a_database_is_a_dependency():
    def requests(name, delay, query):
        spans = [span(1, at=(0, 30)), span(6, 1, tool("find"), at=(20, 29))]
        spans.append(span(7, 6, {"db.system": "postgresql"}, at=(20, 20 + query), kind=CLIENT))
        for number, service in ((2, "left"), (4, "right")):
            spans.append(span(number, 1, at=(3 * number, 3 * number + 1 + delay), kind=CLIENT))
            spans.append(span(number + 1, number, at=(3 * number, 3 * number + 1), kind=SERVER, service=service))
        own = [each | {"service": each["service"] or "front"} for each in spans]
        return traces_file(name, *(trace(f"{name}{number}", *own) for number in range(3)))

    assert parts(benchmark.explained(requests("old.jsonl", 0, 1), requests("new.jsonl", 2, 4))["durationMs"]) == {
        ("front", "wait", "left"): 2000,
        ("front", "wait", "right"): 2000,
        ("front", "own", None): -4000,
        ("front", "dependency", "postgresql"): 3000,
        ("front", "tool", "find"): -3000,
    }


def test_a_shift_between_unchanged_workflows_is_mix_and_not_worse():
    def hub(quick, slow):
        failing = {"status": "failed", "error": error("boom")}
        return [
            *(record("app", f"q{it}", "quick", seconds=1) for it in range(quick)),
            *(record("app", f"s{it}", "slow", seconds=11, **(failing if it % 2 else {})) for it in range(slow)),
        ]

    found = explained(hub(180, 20), hub(100, 100))
    assert parts(found["durationMs"]) == {("app", "mix", None): 4000}
    assert parts(found["failureRate"]) == {("app", "mix", None): 0.2}
    assert found["durationMs"].verdict == "no-worse"
    assert found["failureRate"].verdict != "worse" and found["failureRate"].who == []


def test_a_slice_is_named_by_dimensions_and_not_by_the_outcome_or_an_old_weakness(cli):
    def side(is_after):
        for number in range(1200):
            region, plan, device = "eu" if number % 3 else "us", ("free", "pro")[number % 2], f"d{number % 5}"
            is_failed = (is_after and (region, plan) == ("us", "free")) or (device == "d0" and number % 7 < 3)
            attributes = {"cloud.region": region, "plan": plan, "device": device, "order": f"o{number}"}
            attributes |= {"http.response.status_code": "500" if is_failed else "200"} | (
                {"why": "x"} if is_failed else {}
            )
            yield Request(
                attributes | {"owner": f"{device}@example.com"}, is_failed, 900 if is_after and device == "d1" else 100
            )

    old, new = write_requests(Path("old.jsonl"), side(False)), write_requests(Path("new.jsonl"), side(True))
    out = cli("diff", old, new, "--json")
    failures, durations = out.result["explanations"][:2]
    assert [(each["match"], each["after"], each["share"]) for each in failures["who"]] == [
        ({"cloud.region": "us", "plan": "free"}, {"value": 1, "size": 200}, 1)
    ]
    assert [each["match"] for each in durations["who"]] == [{"device": "d1"}]
    assert "  only where cloud.region=us and plan=free (200 of 200 failed, " in out.err


@pytest.mark.parametrize(
    ("key", "is_named"), [("user_agent.original", True), ("device.model", True), ("gen_ai.agent.name", False)]
)
def test_those_who_take_a_failing_step_are_named_only_by_what_they_came_in_with(key, is_named):
    everyone, takers = 2**400 - 1, 2**100 - 1
    step_taken, shared = Trait(None, "step", "scan"), Trait(None, key, "mobile")
    traits = {step_taken: takers, shared: takers}
    before, after = Sample(everyone, {0: 0}, traits), Sample(everyone, {0: takers}, traits)
    found = Search(before, after, True, 1, [step_taken], 1, len(traits)).slices()
    assert [each.traits for each in found] == ([(shared,)] if is_named else [])


def test_markdown_never_names_a_person(cli):
    """Each application fails for one person only, who is known in another way."""
    known_by = {
        "a": {"user.id": "ada-1"},
        "b": {"customer": "cy@example.com"},
        "c": {"peer": "203.0.113.7"},
        "d": {"origin": "2001:db8::7"},
        "e": {"tenant.id": "ada-1"},
    }
    for service, own in known_by.items():
        others = dict.fromkeys(own, "other")
        write_requests(
            Path("spans.jsonl"), (Request(others if it % 4 else own, not it % 4) for it in range(80)), service
        )
    causes = cli("failures", "spans.jsonl", "--json").result["causes"]
    assert [list(each["who"][0]["match"].values()) for each in causes] == [
        list(it.values()) for it in known_by.values()
    ]
    assert causes[0]["hit"] == {"tenants": 1, "users": 1}
    assert "only where user=ada-1 (20 of 20 failed, 0 of 60 elsewhere)" in cli("show", "spans.jsonl").out
    posted = "".join(cli(name, "spans.jsonl", "--format", "markdown").out for name in ("show", "failures"))
    assert posted.count("not shown") >= len(known_by)
    assert not [secret for secret in ("ada", "example.com", "203", "db8") if secret in posted]


def _versioned(version, count, failing, *, hour=0, workflow="flow", thread=lambda number: None, **fields):
    return [
        record("app", f"{version}{workflow}{hour}-{it}", workflow, start=hour * 3600 + it % 3000, threadId=thread(it))
        | {"application": {"name": "app", "version": version}}
        | ({"status": "failed", "error": error("boom")} if it < failing else {})
        | fields
        for it in range(count)
    ]


def test_versions_are_compared_over_the_hours_in_which_both_ran(cli):
    outage = _versioned("1", 300, 300)
    hub = export(Path("hub.jsonl"), *outage, *_versioned("1", 400, 12, hour=1), *_versioned("2", 100, 20, hour=1))
    found = cli("diff", hub, "--application", "app", "--between", "version=1,2", "--json").result
    assert found["between"] == {"key": "app:version", "old": "1", "new": "2", "hours": 1}
    failures = found["explanations"][0]
    assert (failures["before"], failures["after"]) == ({"value": 0.03, "size": 400}, {"value": 0.2, "size": 100})
    assert [each["verdict"] for each in found["explanations"]] == ["worse", "no-worse", "no-worse"]
    assert cli("show", hub, "--json").result["canaries"][0]["explanations"] == found["explanations"]
    lines = cli("show", hub).out.splitlines()
    assert (
        lines[3].startswith("app: version 2 (20% of executions since 16 Oct 10:00) is worse than 1")
        and "1 80%, 2 20%" in lines[-1]
    )
    apart = export(Path("apart.jsonl"), *outage, *_versioned("2", 100, 20, hour=5))
    assert "never ran in the same hour" in cli("diff", apart, "--between", "version=1,2").out
    assert cli("diff", hub, "--json").error["code"] == "usage.missing-argument"


@pytest.mark.parametrize(
    ("thread", "verdict"),
    [
        (lambda number: f"t{number // 20}", "too-few"),
        (lambda number: f"t{number % 20}", "worse"),
        (lambda _: "t", "worse"),
    ],
    ids=["one conversation failed", "every conversation failed once", "one session id for all"],
)
def test_requests_of_a_conversation_count_by_how_alike_they_are(cli, thread, verdict):
    old = export(Path("old.jsonl"), *_versioned("1", 400, 0, thread=thread))
    found = cli("diff", old, export(Path("new.jsonl"), *_versioned("1", 400, 20, thread=thread)), "--json").result
    assert found["explanations"][0]["verdict"] == verdict
    for low, _ in (found["figures"][0]["interval"], found["causes"][0]["interval"]):
        assert (low > 0) == (verdict == "worse")


def test_a_large_group_is_explained_from_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr("meshhub.changes.explaining.verdicts.LARGE_GROUP", 500)
    monkeypatch.setattr("meshhub.changes.explaining.verdicts._MOST_OF_A_LARGE_GROUP", 500)
    before = [record("app", f"e{it}", tenantId=f"t{it % 4}") for it in range(2000)]
    broken = {"status": "failed", "error": error("boom"), "endedAt": at(5)}
    found = explained(before, [each | broken if each["tenantId"] == "t1" else each for each in before])
    assert (found["failureRate"].after.value, found["failureRate"].after.size) == (0.25, 2000)
    assert parts(found["failureRate"]) == {("app", "cause", "boom"): 0.25}
    assert parts(found["durationMs"]) == {("app", "own", None): 1000}
    for figure, value in (("failureRate", 1), ("durationMs", 5000)):
        (who,) = found[figure].who
        assert (who.match, who.after.value, who.is_estimate) == ({"tenant": "t1"}, value, True)
        assert who.after.size == pytest.approx(500, rel=0.25)


def test_beside_a_small_group_a_large_one_is_sampled_to_four_times_its_size():
    def kept_of_a_million(other_size):
        rows = [
            [{"application": "app", "workflow": "w", "size": size, "total": size, "squares": 0, "unpriced": 0}]
            for size in (2**20, other_size)
        ]
        bounded = Pairing.of(Comparison("durationMs", Group.of(["app"]), Group.of(["app"])), *rows).bounded()
        assert bounded.after.thinning == (0, 0)
        return 2 ** (20 - bounded.before.thinning[1])

    # A group is halved until it fits, so these are the powers of two just below 4,000, 6,000 and 16,000.
    assert [kept_of_a_million(each) for each in (20, 1500, 30_000)] == [2048, 4096, 8192]


def test_no_worse_needs_the_margin_ruled_out_and_a_known_spend():
    unpriced = {
        "caller": "a",
        "model": "m",
        "costUsd": 0,
        "costSource": "unpriced",
        "inputTokens": 1,
        "outputTokens": 1,
    }
    found = explained(_versioned("1", 30, 0), _versioned("2", 30, 0, spend={"totalUsd": 0, "trace": [unpriced]}))
    assert [each.verdict for each in found.values()] == ["too-few", "no-worse", "too-few"]


def test_a_score_is_worse_when_it_falls_unless_the_settings_say_otherwise():
    def scored(name, value):
        def event(score):
            pairs = span(1, None, {"gen_ai.evaluation.name": score, "gen_ai.evaluation.score.value": value})
            return {"name": "gen_ai.evaluation.result", "attributes": pairs["attributes"]}

        spans = [span(1, None, chat(1), service="app", events=[event("relevance"), event("toxicity")])]
        return traces_file(name, *(trace(f"{name}{number}", *spans) for number in range(12)))

    Path("scores.toml").write_text('[scores.toxicity]\nbetter = "lower"\n')
    with (
        meshhub.load(scored("old.jsonl", 0.8)) as old,
        meshhub.load(scored("new.jsonl", 0.7), config="scores.toml") as new,
    ):
        found = {each.figure: (each.verdict, each.after.value) for each in old.diff(new).explanations[3:]}
    assert found == {
        "score:relevance": ("worse", pytest.approx(0.7)),
        "score:toxicity": ("no-worse", pytest.approx(0.7)),
    }


@pytest.mark.parametrize(
    ("situation", "words"),
    [
        ("region", "where tenant=shop-eu-west-1"),
        pytest.param("canary", "support: version 2.4.0 (", marks=pytest.mark.long),
        pytest.param("tool-down", "search-articles", marks=pytest.mark.long),
        pytest.param("lost-cache", "cache hits fell from 60% to 0% in support", marks=pytest.mark.long),
        pytest.param("slow-service", "the time is lost in ledger", marks=pytest.mark.long),
        pytest.param("nightly-batch", "only where workflow=", marks=pytest.mark.long),
    ],
)
def test_show_gives_the_answer_in_its_first_ten_lines(cli, situation, words):
    write_hub(Path("hub"), situation_mesh(situation), 25 * 10**6, 1, 4)
    assert words in "\n".join(cli("show", "hub").out.splitlines()[:10])


@pytest.mark.long
@pytest.mark.parametrize("turns", [1, 8])
def test_equal_versions_and_even_changes_raise_few_alarms(turns):
    assert benchmark.worse_canaries(100, 1, size=100, turns=turns) <= 5
    assert sum(bool(benchmark.named_in_an_even_change(seed, turns)) for seed in range(20)) <= 1


@pytest.mark.long
@pytest.mark.skipif(not (SHARED / "real" / "incidents").is_dir(), reason="needs the real incidents")
def test_real_incidents_are_explained():
    assert list(benchmark.latency_ranks(SHARED / "real" / "incidents").values()).count(1) >= 10
    assert benchmark.slices_f1(SHARED / "real" / "incidents") >= 0.58


def test_a_worse_version_does_not_hide_a_region_that_failed_with_the_same_error(cli):
    """In the demo's traces one error has two sources: a canary, and an outage in a region a week before it."""
    first_lines = "\n".join(cli("show", DEMO.with_name("traces")).out.splitlines()[:10])
    assert "version 2.4.0" in first_lines and "cloud.region=eu-west-2" in first_lines
