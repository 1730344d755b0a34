-- materialized
-- One row per root execution, oldest first, with what the search looks in and lists.
with children as (
    select
        record_id as node_id,
        string_agg(execution_id, chr(10)) as child_ids
    from staging.children
    group by record_id
)

select
    row_number() over (order by started_at, execution_id, application, tenant_id) as age,
    node_id,
    application,
    tenant_id,
    workflow,
    execution_id,
    root_execution_id,
    thread_id,
    status,
    error_code,
    strftime(make_timestamp(epoch_us(started_at)), '%Y-%m-%dT%H:%M:%S.%gZ') as started_at,
    make_timestamp(epoch_us(ended_at)) as ended_at,
    duration_ms,
    spend_usd::double as spend_usd,
    file_number,
    line_number,
    byte_offset,
    byte_length,
    lower(concat_ws(chr(10), execution_id, root_execution_id, thread_id, workflow, application, child_ids)) as words
from staging.placed_executions
left join children using (node_id)
