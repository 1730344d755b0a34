"""Ranks the model steps that plain code could replace, and works out what such code would have done for one step."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace

from meshhub.analysis.candidates import Reason, reasons_against
from meshhub.common.errors import UsageError
from meshhub.common.text import counted, did_you_mean
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.model.inputs import Inputs
from meshhub.model.observed import RadarRow
from meshhub.radar.samples import Sample, read_samples

_STEPS_NAMED = 10


class RankedStep(RadarRow, frozen=True, kw_only=True):
    """A model step, with the `reasons` why it is not a candidate for plain code. A candidate has none."""

    reasons: list[Reason]


class Ranking(Value, frozen=True):
    """The ranked steps. `steps` and `candidates` count all that match, even if `radar` lists only the first few."""

    steps: int
    candidates: int
    radar: list[RankedStep]
    inputs: Inputs


class Decision(Value, frozen=True, kw_only=True):
    """What a step decided for one input.

    The input was seen `visits` times and got `decisions` different decisions. `decision` is the most frequent one, and
    `share` is the fraction of the visits that got it.
    """

    input_hash: str
    decision: str | None = None
    share: float
    visits: int
    decisions: int
    spend_usd: float
    example_execution_id: str
    sample: Sample | None = None


class Backtest(Value, frozen=True):
    """What would have happened if the first decision for each input had been reused. A call is a visit to the step."""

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


def matching_steps(dataset: Dataset, **wanted: str | None) -> list[RadarRow]:
    """The steps of the given `application`, `workflow` and `component`. Refuses a name that matches no step."""
    rows = dataset.radar
    for key, name in wanted.items():
        if name is not None:
            known = sorted({getattr(row, key) for row in rows})
            among = "" if rows is dataset.radar else " that the other options select"
            if not (rows := [row for row in rows if getattr(row, key) == name]):
                message = f"no model step{among} has the {key} {name}{did_you_mean(name, known)}"
                raise UsageError("usage.option-value", message)
    return rows


def rank(rows: Sequence[RadarRow], dataset: Dataset, most: int | None) -> Ranking:
    ranked = [_ranked(row, dataset) for row in rows[:most]]
    return Ranking(len(rows), sum(row.is_candidate for row in rows), ranked, dataset.inputs)


def study(rows: Sequence[RadarRow], dataset: Dataset, most: int | None, has_samples: bool = False) -> StepStudy:
    """Studies the one step in `rows`, and refuses if there are several. The backtest covers unlisted inputs too."""
    if len(rows) > 1:
        places = sorted(f"{row.application} › {row.workflow}" for row in rows)
        named = ", ".join(places[:_STEPS_NAMED]) + (", …" if len(places) > _STEPS_NAMED else "")
        message = f"--step {rows[0].component} is in {named}: choose with --application and --workflow"
        raise UsageError("usage.option-value", message)
    (row,), engine = rows, dataset.engine
    step: dict[str, Any] = {"application": row.application, "workflow": row.workflow, "component": row.component}
    (backtest,) = engine.rows(Backtest, "radar/backtest", **step)
    decisions = engine.rows(Decision, "radar/decision_table", **step, most=most)
    if has_samples:
        wanted = {each.input_hash: each.example_execution_id for each in decisions}
        samples = read_samples(dataset, step, most, wanted, {each.input_hash: each.decision for each in decisions})
        decisions = [replace(each, sample=samples.get(each.input_hash)) for each in decisions]
    return StepStudy(_ranked(row, dataset), backtest, decisions, dataset.inputs)


def lacking_samples(studied: StepStudy) -> list[str]:
    """A warning that counts the inputs for which no sample was found, if there are any."""
    if not (lacking := sum(each.sample is None for each in studied.decisions)):
        return []
    why = "samples need a file of spans or records in which the inputs and outputs were captured"
    return [f"no sample for {lacking} of {counted(len(studied.decisions), 'input')}: {why}"]


def _ranked(row: RadarRow, dataset: Dataset) -> RankedStep:
    return RankedStep(**asdict(row), reasons=list(reasons_against(row, dataset.suites)))
