-- The rows of loaded.records. A run that a service of another framework called has no origin, and takes it from spans.
select
    records.* replace (
        coalesce(records.origin_application, origins.application) as origin_application,
        coalesce(records.origin_execution_id, origins.execution_id) as origin_execution_id,
        coalesce(records.origin_workflow, origins.workflow) as origin_workflow,
        coalesce(records.origin_key, origins.key) as origin_key,
        if(records.origin_application is null, origins.component, records.origin_component) as origin_component,
        if(records.origin_application is null, origins.tool, records.origin_tool) as origin_tool,
        if(records.origin_application is null, origins.hops, records.origin_hops) as origin_hops,
        if(records.origin_application is null, origins.is_internal, null) as is_internal
    )
from loaded.records as records
left join otlp.origins as origins on records.node_id = origins.node_id
