-- One row per root cause, the one that failed most requests first. Its examples are the records that show it: those
-- that failed a request first, then the newest. `victims` counts the failed executions of each application.
with occurrences as (
    select
        *,
        bool_or(is_request) over (partition by cause_id) as failed_a_request
    from marts.failures
)

select
    cause_application as application,
    cause_code as code,
    cause_workflow as workflow,
    cause_component as component,
    cause_dependency as dependency,
    count(*) filter (where is_request) as requests,
    count(*) as executions,
    epoch_ms(min(started_at)) as first_ms,
    epoch_ms(max(started_at)) as last_ms,
    list(distinct occurrences.application) filter (where is_request) as entry_applications,
    histogram(occurrences.application) as victims,
    histogram(make_timestamp(epoch_us(started_at))::date::varchar) as days,
    list(distinct cause_seen_by) filter (where cause_kind in ('refused', 'call')) as callers,
    bool_and(cause_kind = 'refused') as is_refusal,
    max_by(
        {
            'execution_id': execution_id,
            'application': occurrences.application,
            'tenant_id': tenant_id,
            'request_id': request_id,
            'message': cause_message
        },
        (failed_a_request, started_at, execution_id, occurrences.application, tenant_id),
        $examples
    ) filter (where node_id = cause_id) as examples
from occurrences
group by cause_application, cause_code, cause_workflow, cause_component, cause_dependency
order by
    requests desc, executions desc, cause_application asc, cause_code asc, cause_workflow asc, cause_component asc,
    cause_dependency asc
