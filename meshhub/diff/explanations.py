"""Explains each figure of two hubs, and measures how much each side's executions are worth as a sample."""

from collections.abc import Sequence

from meshhub.changes.explaining.answers import explain, pairings_of
from meshhub.changes.explaining.groups import Comparison, Engines, Group
from meshhub.changes.explaining.verdicts import design_effects
from meshhub.changes.explaining.versions import Figures, shared_hours
from meshhub.common.dimensions import Condition
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.model.explanations import FAILURE_RATE, Explanation


class Between(Value, frozen=True):
    """What `--between` asked for. For versions, `hours` counts those in which both ran, and only they are explained.

    If that is 0, the whole periods are.
    """

    key: str
    old: str
    new: str
    hours: int | None = None


def only_application(dataset: Dataset) -> str | None:
    """The application whose executions are compared, if the options name just one. Otherwise requests are."""
    focus = dataset.settings.focus
    return focus[0] if focus and len(focus) == 1 else None


def explain_difference(
    old: Dataset, new: Dataset, sides: tuple[Condition, Condition] | None
) -> tuple[list[Explanation], Between | None]:
    """`sides` are the conditions of `--between`, by which the two datasets are already narrowed."""
    application = only_application(new)
    engines = Engines(old.engine, new.engine, None if application else new.settings.focus)
    entries = [application] if application else {*old.whole.records, *new.whole.records}
    before = after = Group.of(entries, of_requests=not application)
    between = sides and Between(sides[0].key, sides[0].value, sides[1].value)
    if between and between.key.rpartition(":")[2] == "version":
        if between.key == f"{application}:version":  # one request may reach both versions
            before, after = before._replace(versions=[between.old]), after._replace(versions=[between.new])
        hours = shared_hours(engines, [(before, after)])[0].hours
        before, after = before._replace(hours=hours or None), after._replace(hours=hours or None)
        between = Between(between.key, between.old, between.new, len(hours))
    known = (old.known_figures(), new.known_figures())
    figures = Figures(known[1].scores, known[1].lower_is_better, all(each.is_spend_known for each in known))
    return [each for each in explain(engines, figures.comparisons(before, after)) if each], between


def failure_design_effects(old: Dataset, new: Dataset, groups: Sequence[Group]) -> list[list[float]]:
    """For each group, how many of its executions are worth one that is independent, in the old hub and in the new."""
    comparisons = [Comparison(FAILURE_RATE, each, each) for each in groups]
    pairings = pairings_of(Engines(old.engine, new.engine), dict(enumerate(comparisons)))
    return [design_effects(each.before, each.after) for each in pairings.values()]
