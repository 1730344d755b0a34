-- For each root cause that failed a request: where and when those requests came in, and whom they were for.
select
    [cause_application, cause_code, cause_workflow, cause_component, cause_dependency] as cause,
    list_sort(list(distinct [application, workflow])) as entries,
    epoch_ms(min(started_at)) as first_ms,
    epoch_ms(max(started_at)) as last_ms,
    count(distinct tenant_id) as tenants,
    count(distinct user_id) as users
from marts.failures
where is_request
group by cause
