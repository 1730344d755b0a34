-- materialized
-- One row per model step: an application, a workflow and a component.
with totals as (
    select
        application,
        workflow,
        component,
        min(kind) as kind,
        count(*) as calls,
        sum(spend_usd) as spend_usd
    from staging.visits
    group by all
),

decisions as (
    select
        application,
        workflow,
        component,
        input_hash,
        decision,
        count(*) as visits
    from staging.visits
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

runs as (
    select distinct
        application,
        workflow,
        component,
        record_started_at,
        record_execution_id,
        tenant_id,
        node_id,
        execution_id
    from staging.visits
),

examples as (
    select
        application,
        workflow,
        component,
        min_by(execution_id, (record_started_at, record_execution_id, tenant_id, node_id), 20) as executions
    from runs
    group by all
)

select
    totals.*,
    coalesce(repeats.repeated_inputs, 0) as repeated_inputs,
    coalesce(repeats.repeated_calls, 0) as repeated_calls,
    repeats.usual_calls / repeats.repeated_calls as stability,
    evals.pass_hat_k,
    coalesce(totals.spend_usd::double * stability, 0) as score,
    coalesce(totals.calls >= 50 and repeats.usual_calls * 100 >= repeats.repeated_calls * 95, false)
    and coalesce(evals.pass_hat_k, true) as is_candidate,
    examples.executions
from totals
inner join examples using (application, workflow, component)
left join repeats using (application, workflow, component)
left join given.workflow_evals as evals using (application, workflow)
