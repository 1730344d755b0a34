-- materialized
-- One row per tick, with the shard whose period it is in.
select
    ticks.tick,
    periods.shard as period
from shards.ticks as ticks
asof inner join given.periods as periods on ticks.tick >= periods.first_tick
