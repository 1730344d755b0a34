"""The root causes that are new, or that fail a larger share of executions than they did."""

from collections.abc import Iterable

from msgspec.structs import replace

from meshhub.analysis.causes import find_causes
from meshhub.changes.explaining.groups import Group
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.diff.explanations import failure_design_effects
from meshhub.diff.figures import Sample, interval_of_change
from meshhub.model.causes import Cause


class GrownCause(Value, frozen=True, kw_only=True):
    """`cause` is as in the new hub. A sample is its failed executions, among all of the applications that it reached.

    `interval` holds the change in that share with 95% confidence. Without old executions there is none, and no `old`.
    """

    cause: Cause
    is_new: bool
    old: Sample | None = None
    new: Sample
    interval: tuple[float, float] | None = None

    @property
    def is_beyond_chance(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


def grown_causes(old_hub: Dataset, new_hub: Dataset) -> list[GrownCause]:
    """The causes that are new or grew, ordered by the least that each can have risen by."""
    before = {each.cause.key: each for each in find_causes(old_hub.engine)}
    found, groups = [], []
    for now in new_hub.cause_evidence:
        then = before.get(now.cause.key)
        reached = {*now.victims, *(then.victims if then else ())}
        old = _sample(old_hub, reached, then.cause.executions if then else 0)
        new = _sample(new_hub, reached, now.cause.executions)
        if new and (old is None or new.value > old.value):
            found.append(GrownCause(cause=now.cause, is_new=then is None, old=old, new=new))
            groups.append(Group.of(reached, cause=now.cause.key))
    found = [
        replace(each, interval=interval_of_change(each.old, each.new, effects)) if each.old else each
        for each, effects in zip(found, failure_design_effects(old_hub, new_hub, groups), strict=True)
    ]
    return sorted(found, key=lambda each: -each.interval[0] if each.interval else 0)


def _sample(dataset: Dataset, applications: Iterable[str], failed: int) -> Sample | None:
    records = dataset.whole.records
    size = sum(records[name].executions for name in applications if name in records)
    return Sample(failed / size, size, failed) if size else None
