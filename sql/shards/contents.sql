-- One row per shard, part and period, for the lines of that part which began in that period and belong to that shard.
-- `moved` lists the lines if the period is not the shard's own.
with placed as (
    select
        lines.node_id,
        lines.started_us,
        periods.period,
        coalesce(regrouped.shard, periods.period) as shard
    from shards.timed_lines as lines
    cross join given.tick as tick
    inner join shards.tick_periods as periods on floor(lines.started_us / tick.us)::bigint = periods.tick
    left join shards.regrouped as regrouped on lines.key = regrouped.key
)

select
    shard,
    node_id >> 32 as part,
    period,
    min(started_us) as first_us,
    max(started_us) as last_us,
    list_sort(coalesce(list(node_id & 4294967295) filter (where shard != period), [])) as moved
from placed
group by all
order by shard, part, period
