"""Gives the hub's engine each sharded relation as a view over the files of all shards.

Nothing is planned or resolved until a query needs it.
"""

import functools
from collections.abc import Sequence
from datetime import UTC, datetime

from meshhub.common.times import from_epoch_us
from meshhub.engine.background import Once
from meshhub.engine.connection import lazy_view
from meshhub.engine.engine import Engine
from meshhub.engine.parts import PartTables
from meshhub.formats.contract import Given
from meshhub.shards.kits import Kit, Scope
from meshhub.shards.parts import tables_of
from meshhub.shards.plan import Shard
from meshhub.shards.replanning import current_plan
from meshhub.shards.resolver import ResolvedKit, Resolver, ScopedShard

_BEFORE_ALL = datetime.min.replace(tzinfo=UTC)


class Shards:
    """The shards of one hub. It plans them, and has the resolver make the kits that queries ask for."""

    def __init__(self, resolver: Resolver, given: Given, most_weight: int) -> None:
        self._resolver, self._given, self._most_weight = resolver, given, most_weight
        self._settings, self._kits = resolver.settings, resolver.kits
        # These kits are made along with whichever is asked for. Lessons are not, since they are needed before the rest.
        self._always_along = [self._kits.census, self._kits.keys]
        usual = self._kits.stored if resolver.is_for_history else [self._kits.facts, *self._always_along]
        self._usual_kits = [each for each in usual if each is not self._kits.lessons]
        # Queries may come from several threads, and each of these is worked out by the first that asks.
        self._planned: Once[list[Shard]] = Once()
        self._resolved: Once[list[ResolvedKit]] = Once()
        self._lessons_told: Once[None] = Once()
        self._told: dict[int, list[tuple[str, Sequence[object]]]] = {}

    def provide(self, engine: Engine) -> None:
        """Registers the relations of the kits with `engine`, each in place of its SQL file."""
        has_history = any(each.stored for each in self._resolver.parts.values())
        left_out = [self._kits.keys] if has_history else [self._kits.keys, self._kits.time_parts]
        for kit in (each for each in self._kits if each not in left_out):
            for relation in kit.relations:
                engine.provide(relation, functools.partial(self._create_view, engine, kit, relation))

    def parts_in_window(self, table: str) -> dict[int, PartTables]:
        """The flat table `table` of each part that holds rows of a shard within `--since` and `--until`."""
        reached = {number for each in self._in_window() for number in self._plan()[each].parts}
        return tables_of([part for number, part in self._resolver.parts.items() if number in reached], [table])

    def resolved(self, engine: Engine, kit: Kit) -> list[ResolvedKit]:
        """Returns `kit` for each shard in the window, oldest first, or for all shards if it `is_of_every_shard`."""
        return self._resolved.get(kit.name, functools.partial(self._resolve, engine, kit))

    def _plan(self) -> list[Shard]:
        return self._planned.get("plan", functools.partial(current_plan, self._resolver, self._most_weight))

    def _in_window(self) -> list[int]:
        """The numbers of the shards that the window reaches.

        If it reaches none, the last shard is returned anyway, so that each view has a file to take its columns from.
        """
        reached = [
            number
            for number, each in enumerate(self._plan())
            if self._settings.window_reaches(each.first_us, each.last_us)
        ]
        return reached or [len(self._plan()) - 1]

    def _scoped_to_window(self, number: int) -> ScopedShard:
        """Pairs a shard with the run's options.

        A bound of the window that cuts nothing from this shard is left out, so that the shard's cached results are
        reused as the window moves.
        """
        shard, since, until = self._plan()[number], self._settings.since, self._settings.until
        first, last = from_epoch_us(shard.first_us), from_epoch_us(shard.last_us)
        scope = Scope(
            since=since if since and since > first else None,
            until=None if not until or until > last else until if until > first else _BEFORE_ALL,
            tenants=sorted(self._settings.tenants),
            follows_conditions=True,
            focus=[name for (name,) in self._given["focus"][1]],
            told=self._told.get(number, ()),
        )
        return ScopedShard(shard, scope, self._usual_kits)

    def _resolve(self, engine: Engine, kit: Kit) -> list[ResolvedKit]:
        if "told" in kit.depends_on:
            self._lessons_told.get("told", functools.partial(self._share_lessons, engine))
        asked = {number: self._scoped_to_window(number) for number in self._in_window()}
        if kit.is_of_every_shard:
            for number, shard in enumerate(self._plan()):
                asked.setdefault(number, ScopedShard(shard, Scope(told=self._told.get(number, ())), self._always_along))
        return self._resolver.resolved(kit, [asked[number] for number in sorted(asked)])

    def _share_lessons(self, engine: Engine) -> None:
        """Finds the shards that need something which only another shard has seen, such as whose an address is.

        What a shard is told becomes part of its scope, so only those few shards are resolved a second time.
        """
        for each in self._resolver.formats:
            for number, *lesson in engine.tuples(f"sources/{each.name}/lessons_for_shards"):
                self._told.setdefault(number, []).append((each.name, lesson))

    def _create_view(self, engine: Engine, kit: Kit, relation: str) -> None:
        """Creates the view of one relation. Only lessons keep the column that says which shard a row is from."""
        rows = self._resolver.rows_of(kit, relation, self.resolved(engine, kit))
        columns = "*" if kit is self._kits.lessons else "* exclude (shard)"
        with engine.connection() as connection:
            connection.execute(lazy_view(relation, f"select {columns} from ({rows})"))
