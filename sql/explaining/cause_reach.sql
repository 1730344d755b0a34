-- For each root cause that failed a request: where and when those requests came in, and whom they were for.
select
    [
        failures.cause_application, failures.cause_code, failures.cause_workflow, failures.cause_component,
        failures.cause_dependency
    ] as cause,
    list_sort(list(distinct [failures.application, failures.workflow])) as entries,
    epoch_ms(min(failures.started_at)) as first_ms,
    epoch_ms(max(failures.started_at)) as last_ms,
    count(distinct failures.tenant_id) as tenants,
    count(distinct executions.user_id) as users
from marts.own_spend as executions
inner join marts.failures as failures on executions.node_id = failures.node_id
where failures.is_request
group by cause
