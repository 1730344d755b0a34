-- One row per record line that is no extra copy, with when it was last active. For a record that has not ended,
-- that is the time of its last step, call or pause.
with unended as (
    select node_id from loaded.records
    where ended_at is null
),

moments as (
    select
        record_id,
        greatest(started_at, ended_at) as active_at
    from loaded.steps
    union all
    select
        record_id,
        greatest(started_at, ended_at) as active_at
    from loaded.tool_calls
    union all
    select
        record_id,
        greatest(started_at, ended_at) as active_at
    from loaded.pauses
),

latest as (
    select
        moments.record_id,
        max(moments.active_at) as active_at
    from moments
    semi join unended on moments.record_id = unended.node_id
    group by moments.record_id
)

select
    records.node_id,
    records.part,
    records.piece,
    records.line,
    records.started_at,
    greatest(records.started_at, records.ended_at, latest.active_at) as active_at
from loaded.records as records
anti join staging.superseded as superseded on records.node_id = superseded.node_id
left join latest on records.node_id = latest.record_id
