-- One row per model step: an application, a workflow and a component.
with early_runs as (
    select distinct
        model_steps.component,
        model_steps.node_id
    from staging.model_steps as model_steps
    inner join staging.step_totals as totals using (application, workflow, component)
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
    coalesce(repeats.saved_usd, 0) as saved_usd,
    evals.pass_hat_k,
    coalesce(totals.spend_usd::double * stability, 0) as score,
    totals.calls >= thresholds.least_calls
    and coalesce(repeats.usual_calls * 100 >= repeats.repeated_calls * thresholds.least_stability_percent, false)
    and coalesce(evals.pass_hat_k, true) as is_candidate,
    if(totals.failed_calls * 2 > totals.calls, ['failing'], [])
    || if(coalesce(repeats.repeated_calls, 0) < greatest(totals.calls / 2, 20), ['few-repeats'], []) as cautions,
    examples.executions
from staging.step_totals as totals
inner join examples using (application, workflow, component)
left join staging.step_repeats as repeats using (application, workflow, component)
left join given.workflow_evals as evals using (application, workflow)
cross join given.radar_thresholds as thresholds
