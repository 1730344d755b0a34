"""Which relations are taken from the shards. The rows of each, over a hub, are those of all its shards together.

Any other relation is worked out once for the whole hub, from these and the flat tables. A kit is the relations that
are made and kept together.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from meshhub.common.sql_files import SQL_FOLDER
from meshhub.formats.contract import SqlFormat

_FACTS = (
    "staging.superseded",
    "staging.daily_runs",
    "staging.cost_sums",
    "staging.step_sums",
    "staging.tool_sums",
    "staging.masked_ids",
    "staging.trees",
    "marts.error_codes",
    "marts.tree_nodes",
    "marts.tree_stubs",
    "marts.calls",
    "marts.failures",
    "marts.own_spend",
    *sorted(f"facts.{each.stem}" for each in (SQL_FOLDER / "facts").glob("*.sql") if each.stem != "time_parts"),
)


class Scope(NamedTuple):
    """What the rows of a shard's relations may depend on, beyond its own rows and the settings file."""

    since: datetime | None = None
    until: datetime | None = None
    tenants: Sequence[str] = ()
    follows_conditions: bool = False  # those of `--where`, if there are any
    focus: Sequence[str] = ()
    told: Sequence[tuple[str, Sequence[Any]]] = ()  # by format, what other shards have seen that bears on this one


class Kit(NamedTuple):
    name: str
    relations: Sequence[str]
    depends_on: Sequence[str]  # fields of a `Scope`
    is_of_every_shard: bool = False  # and not only of those that the window reaches
    reads_settings: bool = True
    reads_facts: bool = False  # so that it is made faster from facts that were made earlier

    def narrowed(self, scope: Scope) -> Scope:
        """The part of the scope that it depends on."""
        return Scope(**{name: getattr(scope, name) for name in self.depends_on})


KEYS = Kit("keys", ["shards.keys"], (), reads_settings=False)


class Kits(NamedTuple):
    keys: Kit  # the hashes of its ids, by which new rows find the stored shards that they belong with
    lessons: Kit  # what is learned across requests, such as whose an address is
    facts: Kit  # what nearly every command reads
    census: Kit  # what the inputs hold, whatever the window
    time_parts: Kit  # two fifths of the work of all facts, and read only to explain a change in duration
    times: Kit  # the critical path of every request, which only one view reads
    details: Kit  # what only the views of a format and an export read


def kits_of(formats: Sequence[SqlFormat]) -> Kits:
    def of_formats(kit: str) -> list[str]:
        return [f"{each.name}.{name}" for each in formats for name in getattr(each.by_shard, kit)]

    narrowing = ("since", "until", "tenants", "follows_conditions", "told")
    return Kits(
        KEYS,
        Kit("lessons", of_formats("lessons"), (), is_of_every_shard=True),
        Kit("facts", [*of_formats("facts"), *_FACTS], narrowing),
        Kit("census", [*of_formats("census"), "staging.last_starts"], ("until", "told"), is_of_every_shard=True),
        Kit("time_parts", ["facts.time_parts"], narrowing, reads_facts=True),
        Kit("times", ["marts.request_times"], narrowing, reads_facts=True),
        Kit("details", of_formats("details"), Scope._fields, reads_facts=True),
    )
