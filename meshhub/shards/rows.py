"""Makes a shard's `loaded.<table>` of its own rows alone, though its parts also hold those of other shards."""

from functools import partial

from meshhub.engine.engine import Engine
from meshhub.engine.parts import NODES_A_PART
from meshhub.model.tables import TABLES, start_column
from meshhub.shards.plan import Shard

# These have no time of their own. They are small, so they are picked once, by the executions that have them.
_BY_OWNER = {
    "children": "from parts.children semi join loaded.records as own on children.record_id = own.node_id",
    "pauses": "from parts.pauses semi join loaded.records as own on pauses.record_id = own.node_id",
    "errors": """from parts.errors
        semi join (select node_id from loaded.records union all select node_id from loaded.children) using (node_id)""",
}


def provide_own_rows(engine: Engine, shard: Shard) -> None:
    for name in ("added", "removed"):
        ids = [(part * NODES_A_PART + node,) for part, each in shard.parts.items() for node in getattr(each, name)]
        engine.provide_rows(f"{name}_lines", {"line_id": "bigint"}, partial(list, ids))
    for table in TABLES:
        if table in _BY_OWNER:
            engine.provide_query(f"loaded.{table}", _BY_OWNER[table], is_materialized=True)
        else:
            _provide_by_time(engine, shard, table)


def _provide_by_time(engine: Engine, shard: Shard, table: str) -> None:
    """The times let DuckDB skip most row groups of other periods. The few rows from those are looked up once."""
    start, owner = start_column(table), "record_id" if "record_node" in TABLES[table] else "node_id"
    since, until = (f"make_timestamptz({each})" for each in (shard.first_us, shard.until_us))
    query = f"from parts.{table} "
    if any(each.removed for each in shard.parts.values()):
        query += f"anti join given.removed_lines on {owner} = line_id "
    query += f"where {start} >= {since} and {start} < {until}"
    if any(each.added for each in shard.parts.values()):
        late = f"from parts.{table} semi join given.added_lines on {owner} = line_id where {start} >= {until}"
        engine.provide_query(f"shards.added_{table}", late, is_materialized=True)
        query += f" union all select * from shards.added_{table}"
    engine.provide_query(f"loaded.{table}", query)
