-- materialized
-- One row per key of a group that has rows in several periods, with the earliest of them, which is its shard.
-- Some key of such a group is seen in that period and in a later one, so the search starts from those keys alone.
with recursive ties as materialized (
    select * from shards.ties
),

sightings as (
    select
        key,
        started_us
    from shards.timed_lines
    union all
    select
        other_key as key,
        epoch_us(started_at) as started_us
    from ties
),

lifetimes as (
    select
        sightings.key,
        min(floor(sightings.started_us / tick.us)::bigint) as first_tick,
        max(floor(sightings.started_us / tick.us)::bigint) as last_tick
    from sightings
    cross join given.tick as tick
    group by sightings.key
    having first_tick != last_tick
),

reached (key, shard) as (
    select
        lifetimes.key,
        earliest.period as shard
    from lifetimes
    inner join shards.tick_periods as earliest on lifetimes.first_tick = earliest.tick
    inner join shards.tick_periods as latest on lifetimes.last_tick = latest.tick
    where earliest.period != latest.period
    union
    (
        select
            ties.other_key as key,
            reached.shard
        from ties
        inner join reached on ties.key = reached.key
        union all
        select
            ties.key,
            reached.shard
        from ties
        inner join reached on ties.other_key = reached.key
    )
)

select
    key,
    min(shard) as shard
from reached
group by key
