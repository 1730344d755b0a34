"""The comparison of two groups of requests: where their difference arises, who has it, and whether it is worse."""

from typing import Literal

from meshhub.common.value import Value

FAILURE_RATE, DURATION, SPEND = "failureRate", "durationMs", "spendUsd"
SCORE_PREFIX = "score:"

# `too-few` stands for any comparison that is undecided: the difference may be chance, or the figure is not known.
Verdict = Literal["worse", "no-worse", "too-few"]


class Level(Value, frozen=True):
    """A figure's `value`, measured over `size` requests or executions. For `traffic` the value is executions a day."""

    value: float
    size: int


class Part(Value, frozen=True, kw_only=True):
    """One part of an application's change. `name` is the error code, step, model, tool or callee that it is due to.

    A part of the kind `cache` also has `hit_rates`: the share of input tokens that came from the cache, before and
    after.
    """

    kind: str
    name: str | None = None
    change: float
    hit_rates: tuple[float, float] | None = None


class Source(Value, frozen=True):
    """How much of the change arises in one application. Its `parts` add up to that, and the largest comes first."""

    application: str
    change: float
    parts: list[Part]


class Slice(Value, frozen=True, kw_only=True):
    """The requests that have every value in `match`. `share` is how much of the whole change they account for.

    For a root cause, `after` is its failure rate among these requests, and `before` its rate among all others.
    `personal_keys` are the keys whose values identify a person or a session, and are left out of a page or Markdown.
    """

    match: dict[str, str]
    before: Level
    after: Level
    share: float
    personal_keys: list[str] | None = None
    is_estimate: bool | None = None  # Set if the groups were so large that the figures come from a sample.


class Explanation(Value, frozen=True, kw_only=True):
    """Why the mean of a figure differs between two groups of requests.

    `where` divides the difference among the applications, the likeliest source first. `who` lists the slices that have
    it.
    """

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
    """One version of an application, compared with the `others` that ran in the same `hours`.

    In each explanation this version is `after`. `share` is its share of the executions from the first of those hours to
    the last. There are no explanations if no other version ran beside it.
    """

    application: str
    version: str
    since: str  # The start of the version's first execution.
    others: list[str]
    hours: int
    share: float
    explanations: list[Explanation]

    @property
    def verdict(self) -> Verdict:
        """Worse if any figure is, and no worse only if that is known of every figure."""
        verdicts = {each.verdict for each in self.explanations}
        return "worse" if "worse" in verdicts else "no-worse" if verdicts == {"no-worse"} else "too-few"
