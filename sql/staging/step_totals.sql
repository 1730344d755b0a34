-- materialized
-- One row per model step: an application, a workflow and a component.
with shares as (
    -- Records are dealt into shares, so that the 20th earliest share's start bounds the first 20 executions.
    select
        application,
        workflow,
        component,
        min(kind) as kind,
        count(*) as calls,
        count(error_code) as failed_calls,
        sum(spend_usd) as spend_usd,
        min(record_started_at) as first_started_at
    from staging.model_steps
    group by application, workflow, component, hash(record_id) % 64
)

select
    application,
    workflow,
    component,
    min(kind) as kind,
    sum(calls)::bigint as calls,
    sum(failed_calls)::bigint as failed_calls,
    sum(spend_usd) as spend_usd,
    coalesce(list_extract(min(first_started_at, 20), 20), 'infinity') as examples_until
from shares
group by all
