-- One row per model step: an application, a workflow and a component.
with shares as (
    -- Records are dealt into shares, so that the 20th earliest share's start bounds the first 20 executions.
    select
        application,
        workflow,
        component,
        min(kind) as kind,
        count(*) as calls,
        sum(spend_usd) as spend_usd,
        min(record_started_at) as first_started_at
    from staging.model_steps
    group by application, workflow, component, hash(record_id) % 64
),

totals as (
    select
        application,
        workflow,
        component,
        min(kind) as kind,
        sum(calls)::bigint as calls,
        sum(spend_usd) as spend_usd,
        coalesce(list_extract(min(first_started_at, 20), 20), 'infinity') as examples_until
    from shares
    group by all
),

maybe_repeated as (
    -- Most inputs are seen once. Numbers rule those out, so that only the rest are compared as text.
    select hash(application, workflow, component, input_hash) as input_number
    from staging.model_steps
    group by input_number
    having count(*) > 1
),

decisions as (
    select
        application,
        workflow,
        component,
        input_hash,
        decision,
        count(*) as visits
    from staging.model_steps
    semi join maybe_repeated on hash(application, workflow, component, input_hash) = maybe_repeated.input_number
    group by all
),

inputs as (
    select
        application,
        workflow,
        component,
        sum(visits) as visits,
        max(visits) as usual_visits
    from decisions
    group by application, workflow, component, input_hash
    having sum(visits) > 1
),

repeats as (
    select
        application,
        workflow,
        component,
        count(*) as repeated_inputs,
        sum(visits)::bigint as repeated_calls,
        sum(usual_visits)::bigint as usual_calls
    from inputs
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
        min_by(execution_id, (record_started_at, record_execution_id, tenant_id, node_id), 20) as executions
    from staging.nodes
    inner join early_runs using (node_id)
    group by all
)

select
    totals.* exclude (examples_until),
    coalesce(repeats.repeated_inputs, 0) as repeated_inputs,
    coalesce(repeats.repeated_calls, 0) as repeated_calls,
    repeats.usual_calls / repeats.repeated_calls as stability,
    evals.pass_hat_k,
    coalesce(totals.spend_usd::double * stability, 0) as score,
    totals.calls >= thresholds.least_calls
    and coalesce(repeats.usual_calls * 100 >= repeats.repeated_calls * thresholds.least_stability_percent, false)
    and coalesce(evals.pass_hat_k, true) as is_candidate,
    examples.executions
from totals
inner join examples using (application, workflow, component)
left join repeats using (application, workflow, component)
left join given.workflow_evals as evals using (application, workflow)
cross join given.radar_thresholds as thresholds
