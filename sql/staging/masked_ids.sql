-- The ids and keys that hold a placeholder such as `<phone>`, of the records in the window.
with ids as (
    select
        node_id as record_id,
        unnest([execution_id, origin_key, origin_execution_id]) as id
    from loaded.records
    where contains(execution_id, '<') or contains(origin_key, '<') or contains(origin_execution_id, '<')
    union all
    select
        record_id,
        unnest([idempotency_key, remote_execution_id]) as id
    from loaded.tool_calls
    where contains(idempotency_key, '<') or contains(remote_execution_id, '<')
)

select distinct ids.id
from ids
anti join staging.out_of_scope as out_of_scope on ids.record_id = out_of_scope.node_id
where regexp_matches(ids.id, '<[a-z_-]+>')
