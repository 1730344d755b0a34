-- One row per shard, part and period, for the lines of that part which began in that period and belong to that shard.
-- `moved` lists the lines if the period is not the shard's own.
-- A line that an earlier cut moved stays where it is if its shard is kept, since the rest of its group may not be read.
with placed as (
    select
        lines.node_id,
        lines.started_us,
        periods.period,
        coalesce(earlier.kept_in, regrouped.shard, periods.period) as shard,
        earlier.line_id is not null and earlier.kept_in is null as is_reopened
    from shards.timed_lines as lines
    cross join given.tick as tick
    inner join shards.tick_periods as periods on floor(lines.started_us / tick.us)::bigint = periods.tick
    left join shards.regrouped as regrouped on lines.key = regrouped.key
    left join given.moved_lines as earlier on lines.node_id = earlier.line_id
)

select
    shard,
    node_id >> 32 as part,
    period,
    min(started_us) as first_us,
    max(started_us) as last_us,
    bool_or(is_reopened) as has_reopened_lines,
    list_sort(coalesce(list(node_id & 4294967295) filter (where shard != period), [])) as moved
from placed
group by all
order by shard, part, period
