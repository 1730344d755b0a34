-- The rows of loaded.records. A run that a service of another framework called has no origin, and takes it from spans.
with origins as (
    select
        receiver_record_id as node_id,
        arg_min(calls, (started_at, execution_id)) as told
    from otlp.calls
    where receiver_record_id is not null
    group by receiver_record_id
)

select
    records.* replace (
        coalesce(records.origin_application, origins.told.application) as origin_application,
        coalesce(records.origin_execution_id, origins.told.execution_id) as origin_execution_id,
        coalesce(records.origin_workflow, origins.told.workflow) as origin_workflow,
        coalesce(records.origin_key, origins.told.idempotency_key) as origin_key,
        if(records.origin_application is null, origins.told.component, records.origin_component) as origin_component,
        if(records.origin_application is null, origins.told.tool, records.origin_tool) as origin_tool,
        if(records.origin_application is null, origins.told.hops, records.origin_hops) as origin_hops,
        if(records.origin_application is null, origins.told.is_internal, null) as is_internal
    )
from loaded.records as records
left join origins on records.node_id = origins.node_id
