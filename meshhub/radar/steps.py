"""Why a model step is not a candidate to become code, and, for one step, what that code would have done."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from meshhub.decisions.wording import did_you_mean
from meshhub.errors import UsageError
from meshhub.hub import Hub
from meshhub.model.inputs import Inputs
from meshhub.model.observed import RadarRow
from meshhub.model.value import Value
from meshhub.text import counted, format_percent

# The words for what sql/marts/radar.sql decides.
_LEAST_CALLS = 50
_LEAST_STABILITY = 0.95
_STEPS_NAMED = 10


class Reason(Value, frozen=True):
    code: str
    message: str


class RankedStep(RadarRow, frozen=True, kw_only=True):
    """`reasons` say why it is not a candidate."""

    reasons: list[Reason]


class Ranking(Value, frozen=True):
    """`steps` and `candidates` count all that match, however many of them `radar` lists."""

    steps: int
    candidates: int
    radar: list[RankedStep]
    inputs: Inputs


class Decision(Value, frozen=True, kw_only=True):
    """One input. `share` of its visits gave the usual `decision`, of `decisions` different ones."""

    input_hash: str
    decision: str | None = None
    share: float
    visits: int
    decisions: int
    spend_usd: float
    example_execution_id: str


class Backtest(Value, frozen=True):
    """Had each input's first decision been reused. Calls are visits, as on the radar."""

    inputs: int
    saved_calls: int
    saved_model_calls: int
    saved_usd: float
    different_answers: int


class StepStudy(Value, frozen=True):
    step: RankedStep
    backtest: Backtest
    decisions: list[Decision]
    inputs: Inputs


def matching_steps(hub: Hub, **wanted: str | None) -> list[RadarRow]:
    """`wanted` gives an `application`, a `workflow` or a `component`. One that no step has is refused."""
    rows = hub.radar
    for key, name in wanted.items():
        if name is not None:
            known = sorted({getattr(row, key) for row in rows})
            among = "" if rows is hub.radar else " that the other options select"
            if not (rows := [row for row in rows if getattr(row, key) == name]):
                message = f"no model step{among} has the {key} {name}{did_you_mean(name, known)}"
                raise UsageError("usage.option-value", message)
    return rows


def rank(rows: Sequence[RadarRow], hub: Hub, most: int | None) -> Ranking:
    ranked = [_ranked(row, hub) for row in rows[:most]]
    return Ranking(len(rows), sum(row.is_candidate for row in rows), ranked, hub.inputs)


def study(rows: Sequence[RadarRow], hub: Hub, most: int | None) -> StepStudy:
    """Of the one step in `rows`. The backtest is over all of its inputs, however few are listed."""
    if len(rows) > 1:
        places = sorted(f"{row.application} › {row.workflow}" for row in rows)
        named = ", ".join(places[:_STEPS_NAMED]) + (", …" if len(places) > _STEPS_NAMED else "")
        message = f"--step {rows[0].component} is in {named}: choose with --application and --workflow"
        raise UsageError("usage.option-value", message)
    (row,), engine = rows, hub.core.engine
    step: dict[str, Any] = {"application": row.application, "workflow": row.workflow, "component": row.component}
    (backtest,) = engine.rows(Backtest, "backtest", **step)
    return StepStudy(
        _ranked(row, hub), backtest, engine.rows(Decision, "decision_table", **step, most=most), hub.inputs
    )


def _ranked(row: RadarRow, hub: Hub) -> RankedStep:
    return RankedStep(**asdict(row), reasons=list(_reasons(row, hub)))


def _reasons(row: RadarRow, hub: Hub) -> Iterator[Reason]:
    if row.calls < _LEAST_CALLS:
        yield Reason("too-few-calls", f"{counted(row.calls, 'call')}, under {_LEAST_CALLS}")
    if row.stability is None:
        yield Reason("no-repeated-input", "no input was seen twice")
    elif row.stability < _LEAST_STABILITY:
        shown, least = format_percent(row.stability), format_percent(_LEAST_STABILITY)
        yield Reason("unstable", f"stability {'just' if shown == least else shown + ','} under {least}")
    if row.pass_hat_k is False:
        suites = hub.core.suites[row.application]
        lost = [suite.suite for suite in suites if suite.workflow == row.workflow and not suite.always_passes]
        yield Reason("lost-pass-hat-k", f"pass^k lost in {', '.join(lost)}")
