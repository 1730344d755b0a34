-- materialized
-- One row per cycle of calls: its oldest record, which is taken to be the root of a tree.
-- In each round an execution looks twice as far up, and drops out once that is past a root. So a chain of a million
-- takes 20 rounds, and what still looks at something after 32 looks at an execution on a cycle.
with recursive climbs (node_id, above_id, round) as (
    select
        node_id,
        under_id as above_id,
        0 as round
    from staging.branches
    where under_id is not null
    union all
    select
        below.node_id,
        above.above_id,
        below.round + 1 as round
    from climbs as below
    inner join climbs as above on below.above_id = above.node_id
    where below.round < 32
),

on_cycles as (
    select *
    from staging.branches
    where node_id in (
        select climbs.above_id from climbs
        where climbs.round = 32
    )
),

-- The same again, around each cycle, with the oldest execution seen so far. A record is older than its children.
circles (node_id, above_id, oldest, round) as (
    select
        node_id,
        under_id as above_id,
        (node_id != record_id, record_started_at, execution_id, application, tenant_id, node_id) as oldest,
        0 as round
    from on_cycles
    union all
    select
        below.node_id,
        above.above_id,
        least(below.oldest, above.oldest) as oldest,
        below.round + 1 as round
    from circles as below
    inner join circles as above on below.above_id = above.node_id
    where below.round < 32
)

select node_id
from circles
where round = 32 and node_id = oldest[6]
