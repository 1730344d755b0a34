import random
import sys
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshhub.common.errors import InputError
from meshhub.signals.mesh import Mesh
from meshhub.signals.replay import replay
from meshhub.signals.store.log import Log
from meshhub.signals.store.root import open_root
from tests.signals.support import SIX, add, agent, cascade_of, many, payloads, signal, topology

TEMP, VIBE = agent("temp", class_="temp"), agent("vibe", class_="vibe")


def values(cascade):
    return {each.agent: (each.value, each.weight) for each in cascade.aggregates}


def test_there_is_no_mean_of_means():
    given = [signal("a", 10), *(signal("b", 20, number, "vibe") for number in range(99))]
    assert cascade_of(given).verdict.value == 19.9


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (agent("top", 1, "max", children=["temp", "vibe"]), 61),
        (agent("top", 1, "sum", children=["temp", "vibe"]), 44 + 61),
        (agent("top", 1, "linear", coefficients={"temp": 2, "vibe": -0.5}), 2 * 44 - 0.5 * 61),
    ],
)
def test_higher_tiers_reduce_their_children_and_pass_up_all_the_weight(top, expected):
    assert values(cascade_of(SIX, top, TEMP, VIBE))["top"] == (expected, 6)


def test_tier_0_reads_a_class_a_device_or_all_and_every_reading_or_the_latest():
    given = [signal("a", 5, 9), signal("a", 100, 2), signal("b", 7, 1), signal("b", 1, 2, "vibe")]
    readers = [
        agent("all", 0, "sum"),
        agent("class", 0, "max", class_="temp"),
        agent("device", 0, device="a"),
        agent("latest", 0, "sum", readings="latest"),
        agent("latest-temp", 0, "sum", class_="temp", readings="latest"),
        agent("latest-a", 0, "max", device="a", readings="latest"),
    ]
    found = values(cascade_of(given, *readers, agent("top", 3, "max", children=[each["id"] for each in readers])))
    assert list(found.values())[:-1] == [(113, 4), (100, 3), (52.5, 2), (5 + 1, 2), (5 + 7, 2), (5, 1)]


def test_an_agent_with_no_input_is_left_out_and_the_verdict_says_so():
    cascade = cascade_of([signal(value=-5)], TEMP, VIBE, agent("top", 1, "max", children=["temp", "vibe"]))
    assert values(cascade) == {"temp": (-5, 1), "vibe": (0, 0), "top": (-5, 1)}
    assert (cascade.verdict.degraded, cascade.verdict.missing) == (True, ["vibe"])
    assert cascade_of([]).verdict.missing == ["t0-temp", "t0-vibe", "t1-site", "t2-fleet"]


def test_the_decision_holds_at_the_threshold_exactly():
    blend = agent("top", 1, "linear", coefficients={"temp": 0.7, "vibe": 0.3})
    given = [signal("a", 3), signal("b", 3, kind="vibe")]
    assert 0.7 * 3 + 0.3 * 3 < 3
    assert cascade_of(given, TEMP, VIBE, blend, threshold=3).verdict.decision
    assert not cascade_of(given, TEMP, VIBE, blend, threshold=3.0000000000000004).verdict.decision


def test_a_figure_is_never_rounded_to_the_other_side_of_the_threshold(cli, append, root):
    append([signal(value=49.99999)])
    assert "verdict: 49.99999, false" in cli("signals", "cascade", "--root", root).out


def test_signals_past_the_watermark_never_count_and_one_past_the_head_is_refused(signals, append, root):
    append([*SIX, signal(value=1e6)])
    refused = signals("cascade", "--at", 8)
    assert (refused.status, refused.error["code"], len(payloads(root))) == (2, "signals.stale-read", 7)
    assert [signals("cascade", "--at", seq).result["value"] for seq in (6, 1, 0)] == [52.5, 41, 0]


def test_a_class_that_no_agent_reads_gets_a_warning(signals, append):
    append([*SIX, signal(kind="Temp")])
    assert signals("cascade").envelope["warnings"] == ['no agent reads the signals of class "Temp"']


def test_a_sum_past_the_largest_float_is_refused_but_its_mean_is_not():
    given = many(2, value=sys.float_info.max)
    assert cascade_of(given, agent("mean")).verdict.value == sys.float_info.max
    with pytest.raises(InputError, match='sum of agent "total" is too large'):
        cascade_of(given, agent("total", 0, "sum"))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.floats(-1e306, 1e306) | st.floats(-2, 2), min_size=1, max_size=20))
def test_sums_are_exact_for_any_floats(numbers):
    # Each is followed by its negative, nudged: all that is left is what a rounded sum would lose.
    numbers = numbers + [-each * (1 + 2**-52) for each in numbers]
    cascade = cascade_of([signal("d", each, seq) for seq, each in enumerate(numbers)], agent("total", 0, "sum"))
    assert cascade.verdict.value == float(sum(map(Fraction, numbers)))


def test_order_and_sealing_do_not_move_a_sum(tmp_path):
    draws = random.Random(1)
    numbers = [1e16, -1e16, 5e-324, *(draws.uniform(-1, 1) * 10 ** draws.randint(-20, 12) for _ in range(3000))]
    for attempt in range(2):
        draws.shuffle(numbers)
        with open_root(tmp_path / str(attempt), may_create=True) as log:
            for first in range(0, len(numbers), 700):
                add(log, [signal("d", numbers[seq], seq) for seq in range(first, min(first + 700, len(numbers)))])
            found = Mesh(log, topology(agent("mean"))).cascade().verdict.value
        assert found == float(sum(map(Fraction, numbers)) / len(numbers))


@pytest.mark.parametrize("readings", ["all", "latest"])
def test_a_fold_that_goes_on_from_an_earlier_one_agrees_with_the_plain_rule(readings, root):
    draws, by_seq = random.Random(2), {}
    with open_root(root, may_create=True) as log:
        mesh = Mesh(log, topology(agent("total", 0, "sum", class_="temp", readings=readings)))
        for device_seq in draws.sample(range(100), 12):
            for device in draws.sample("abcde", 3):
                one = signal(device, draws.randint(0, 99), device_seq, draws.choice(["temp", "temp", "vibe"]))
                by_seq[add(log, [one]).seq] = one
            if draws.random() < 0.4:
                log.checkpoint()
            at = draws.choice([max(by_seq), draws.choice(list(by_seq))])
            read = [each for seq, each in by_seq.items() if seq <= at and each["signal_class"] == "temp"]
            if readings == "latest":
                read = {each["device_id"]: each for each in sorted(read, key=lambda one: one["device_seq"])}.values()
            assert mesh.cascade(at).verdict.value == sum(each["value"] for each in read)
        assert replay(log).records == 12 * (3 + 8)


def test_thousands_of_agents_and_a_deep_chain_of_tiers_get_through():
    leaves = [agent(f"d{number}", device=f"d{number}") for number in range(1100)]
    chain = [agent("c1", 1, children=[each["id"] for each in leaves])]
    chain += [agent(f"c{tier}", tier, "max", children=[f"c{tier - 1}"]) for tier in range(2, 1101)]
    with Log() as log:
        add(log, [signal(f"d{number}", number) for number in range(1100)])
        verdict = Mesh(log, topology(*leaves, *chain)).cascade().verdict
        assert (verdict.value, verdict.events_appended) == (549.5, 7 * 2200 + 1)
        assert replay(log).verdict.value == 549.5
