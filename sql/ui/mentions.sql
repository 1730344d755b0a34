-- The executions that name $execution_id, which has no record here, as the receiver of a call or as their caller.
with mentions as (
    select
        'receiver' as named_as,
        stubs.application as missing_application,
        stubs.reason,
        outgoing.application,
        outgoing.tenant_id,
        outgoing.execution_id,
        outgoing.workflow,
        outgoing.tool,
        outgoing.status,
        epoch_ms(outgoing.record_started_at) as started_ms
    from staging.stubs as stubs
    inner join staging.outgoing as outgoing on stubs.node_id = outgoing.node_id and stubs.position = outgoing.position
    where stubs.execution_id = $execution_id and stubs.application = coalesce($application, stubs.application)
    union all
    select
        'caller' as named_as,
        origin_application as missing_application,
        'not exported' as reason,
        application,
        tenant_id,
        execution_id,
        origin_workflow as workflow,
        origin_tool as tool,
        status,
        epoch_ms(started_at) as started_ms
    from staging.receivers
    where origin_execution_id = $execution_id and origin_application = coalesce($application, origin_application)
)

select
    *,
    count(*) over () as total
from mentions
order by named_as desc, started_ms asc, application asc, execution_id asc, tenant_id asc, tool asc
limit $most offset $skipped
