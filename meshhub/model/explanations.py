"""The comparison of two groups of requests: where their difference arises, who has it, and whether it is worse."""

from typing import Literal

from meshhub.common.value import Value

FAILURE_RATE, DURATION, SPEND = "failureRate", "durationMs", "spendUsd"
SCORE_PREFIX = "score:"

Verdict = Literal["worse", "no-worse", "too-few"]


class Level(Value, frozen=True):
    """A figure's `value` over `size` requests or executions. That of `traffic` is executions a day."""

    value: float
    size: int


class Part(Value, frozen=True, kw_only=True):
    """One term of an application's change. `name` is the error code, the step, the model, the tool or the far end.

    A part of the kind `cache` also has the share of input tokens that came from the cache, before and after.
    """

    kind: str
    name: str | None = None
    change: float
    hit_rates: tuple[float, float] | None = None


class Source(Value, frozen=True):
    """How much of the change arises in one application. Its parts add up to that, the largest first."""

    application: str
    change: float
    parts: list[Part]


class Slice(Value, frozen=True, kw_only=True):
    """The requests that have every value in `match`. `share` is their part of the change.

    For a root cause, `after` is how many of them it failed, and `before` how many of the other requests.
    `personal_keys` are those whose values identify a person or a session, which a page or Markdown leaves out.
    """

    match: dict[str, str]
    before: Level
    after: Level
    share: float
    personal_keys: list[str] | None = None
    is_estimate: bool | None = None  # the groups were so large that its figures come from a sample


class Explanation(Value, frozen=True, kw_only=True):
    """The levels are means. `where` adds up to their difference, and has the likeliest source first."""

    figure: str
    before: Level
    after: Level
    verdict: Verdict
    where: list[Source]
    who: list[Slice]

    @property
    def change(self) -> float:
        return self.after.value - self.before.value


class VersionComparison(Value, frozen=True, kw_only=True):
    """One version of an application, as `after`, against the `others` that ran in the same `hours`.

    `share` is its part of the executions from the first of those hours to the last. If nothing ran beside it, there
    are no explanations.
    """

    application: str
    version: str
    since: str  # its first execution
    others: list[str]
    hours: int
    share: float
    explanations: list[Explanation]

    @property
    def verdict(self) -> Verdict:
        """Worse if any figure is, and no worse only if that is known of every figure."""
        verdicts = {each.verdict for each in self.explanations}
        return "worse" if "worse" in verdicts else "no-worse" if verdicts == {"no-worse"} else "too-few"
