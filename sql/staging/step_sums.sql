-- materialized
-- One row per model step (an application, a workflow and a component), with its sums and its first 20 executions.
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
),

totals as materialized (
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
),

early_runs as (
    select distinct
        model_steps.component,
        model_steps.node_id
    from staging.model_steps as model_steps
    inner join totals using (application, workflow, component)
    where model_steps.record_started_at <= totals.examples_until
),

examples as (
    select
        application,
        workflow,
        component,
        min(
            {
                'started_at': record_started_at,
                'record': record_execution_id,
                'tenant_id': tenant_id,
                'node_id': node_id,
                'execution_id': execution_id
            },
            20
        ) as first_runs
    from staging.nodes
    inner join early_runs using (node_id)
    group by all
)

select
    totals.* exclude (examples_until),
    examples.first_runs
from totals
inner join examples using (application, workflow, component)
