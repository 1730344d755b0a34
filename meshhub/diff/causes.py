"""The root causes that are new, or that fail a larger share of executions than they did."""

from collections.abc import Iterable

from meshhub.common.value import Value
from meshhub.dataset import Dataset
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


def grown_causes(old_hub: Dataset, new_hub: Dataset) -> list[GrownCause]:
    """The surest rise first."""
    before = {_key(each.cause): each for each in old_hub.whole.cause_evidence}
    found = []
    for now in new_hub.cause_evidence:
        then = before.get(_key(now.cause))
        reached = {*now.victims, *(then.victims if then else ())}
        old = _sample(old_hub, reached, then.cause.executions if then else 0)
        new = _sample(new_hub, reached, now.cause.executions)
        if new and (old is None or new.value > old.value):
            interval = interval_of_change(old, new) if old else None
            found.append(GrownCause(cause=now.cause, is_new=then is None, old=old, new=new, interval=interval))
    return sorted(found, key=lambda each: -each.interval[0] if each.interval else 0)


def _key(cause: Cause) -> tuple[str | None, ...]:
    return cause.application, cause.code, cause.workflow, cause.component, cause.dependency


def _sample(dataset: Dataset, applications: Iterable[str], failed: int) -> Sample | None:
    records = dataset.whole.records
    size = sum(records[name].executions for name in applications if name in records)
    return Sample(failed / size, size, failed) if size else None
