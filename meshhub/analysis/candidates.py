"""Why a model step is not a candidate to become code."""

from collections.abc import Iterator, Mapping, Sequence

from meshhub.common.text import counted, format_percent
from meshhub.common.value import Value
from meshhub.model.declared import Suite
from meshhub.model.observed import LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT, RadarRow

_LEAST_STABILITY = LEAST_CANDIDATE_STABILITY_PERCENT / 100


class Reason(Value, frozen=True):
    code: str
    message: str


def reasons_against(row: RadarRow, suites: Mapping[str, Sequence[Suite]]) -> Iterator[Reason]:
    """Yields each reason why the step is not a candidate. `suites` are the eval suites of each application."""
    if row.calls < LEAST_CANDIDATE_CALLS:
        yield Reason("too-few-calls", f"{counted(row.calls, 'call')}, under {LEAST_CANDIDATE_CALLS}")
    if row.stability is None:
        yield Reason("no-repeated-input", "no input was seen twice")
    elif row.stability < _LEAST_STABILITY:
        shown, least = format_percent(row.stability), format_percent(_LEAST_STABILITY)
        yield Reason("unstable", f"stability {'just' if shown == least else shown + ','} under {least}")
    if row.pass_hat_k is False:
        own = suites[row.application]
        lost = [suite.suite for suite in own if suite.workflow == row.workflow and not suite.always_passes]
        yield Reason("lost-pass-hat-k", f"pass^k lost in {', '.join(lost)}")
