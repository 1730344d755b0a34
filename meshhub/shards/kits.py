"""Lists the relations that are computed shard by shard, in kits. A kit's relations are made and cached together.

Every file in `sql/facts` is among them without being listed. Such a relation is run on each shard alone, and the
results are concatenated. So it must not look beyond one request, or else its readers must sum its rows again. Every
other relation is computed once for the hub, from these and from the flat tables.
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
    """The options of a run that can change a shard's results. The shard's own rows and `--config` are not in it."""

    since: datetime | None = None
    until: datetime | None = None
    tenants: Sequence[str] = ()
    follows_conditions: bool = False  # Whether the conditions of `--where` apply.
    focus: Sequence[str] = ()
    told: Sequence[tuple[str, Sequence[Any]]] = ()  # The other shards' lessons that this one needs, by format.


class Kit(NamedTuple):
    name: str
    relations: Sequence[str]
    depends_on: Sequence[str]  # The fields of a `Scope` that can change its rows.
    is_of_every_shard: bool = False  # Whether it is needed even of shards outside the window.
    reads_settings: bool = True
    reads_facts: bool = False  # Whether it can start from the shard's facts, if those were made earlier.

    def narrowed(self, scope: Scope) -> Scope:
        """The scope without the options that cannot change this kit, so that those do not change its cache key."""
        return Scope(**{name: getattr(scope, name) for name in self.depends_on})


KEYS = Kit("keys", ["shards.keys"], (), reads_settings=False)


class Kits(NamedTuple):
    """All the kits. A *lesson* is what one shard saw that another may need, such as which service answers at a host."""

    keys: Kit  # The hashes of a shard's ids, by which new rows find the stored shards that they belong with.
    lessons: Kit
    facts: Kit  # What nearly every command reads: most of `sql/facts`, and some other relations.
    census: Kit  # Counts and names over all the inputs, whatever the window.
    time_parts: Kit  # The parts of each duration. They are slow to make, so only a history has them for all.
    times: Kit  # The critical path of every request, which only one view reads.
    details: Kit  # What only a format's views and an export read.

    @property
    def stored(self) -> list[Kit]:
        """The kits that a history keeps. A reader makes the others if it needs them."""
        return [each for each in (self.facts, self.keys, self.time_parts, self.census, self.lessons) if each.relations]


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
