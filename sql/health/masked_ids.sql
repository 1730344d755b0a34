-- How many distinct ids and keys hold a placeholder such as `<phone>`, and the first of them.
with ids as (
    select unnest([execution_id, origin_key, origin_execution_id]) as id
    from loaded.records
    where contains(execution_id, '<') or contains(origin_key, '<') or contains(origin_execution_id, '<')
    union
    select unnest([idempotency_key, remote_execution_id]) as id
    from loaded.tool_calls
    where contains(idempotency_key, '<') or contains(remote_execution_id, '<')
)

select
    count(*) as masked_ids,
    min(id) as example
from ids
where regexp_matches(id, '<[a-z_-]+>')
