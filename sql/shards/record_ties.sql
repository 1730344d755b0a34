-- One row per other key that a record has: its children's ids, and the ids and idempotency keys of its origin and of
-- its calls to other applications.
with held as (
    select
        record_id,
        hash(execution_id) as other_key
    from loaded.children
    union all
    select
        record_id,
        unnest([hash(remote_execution_id), hash(idempotency_key)]) as other_key
    from loaded.tool_calls
    where remote_application is not null
)

select
    lines.key,
    lines.started_at,
    held.other_key
from shards.record_lines as lines
inner join held on lines.node_id = held.record_id
union all
select
    hash(execution_id) as key,
    started_at,
    unnest([hash(origin_execution_id), hash(origin_key)]) as other_key
from loaded.records
where origin_application is not null
