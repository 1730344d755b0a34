-- Executions that are in no tree, each as the only row of one.
-- An id begins with the number of its part, so no other part is read, as in spans.sql.
select
    node_id,
    0 as depth,
    null as under_id,
    null as call_position,
    false as is_child,
    application,
    execution_id,
    tenant_id,
    workflow,
    status,
    started_at,
    ended_at,
    spend_usd::double as spend_usd,
    error_code,
    file_number
from staging.placed_executions
where
    node_id in (select unnest($node_ids::json::bigint[]))
    and list_position(list_transform($node_ids::json::bigint[], lambda id: id >> 32), part) > 0
