-- One row per model step: an application, a workflow and a component.
with totals as (
    select
        application,
        workflow,
        component,
        min(kind) as kind,
        sum(calls)::bigint as calls,
        sum(failed_calls)::bigint as failed_calls,
        sum(spend_usd) as spend_usd,
        list_sort(flatten(list(first_runs)))[:20] as first_runs
    from staging.step_sums
    group by all
)

select
    totals.* exclude (first_runs),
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
    [run.execution_id for run in totals.first_runs] as executions  -- noqa: RF01
from totals
left join staging.step_repeats as repeats using (application, workflow, component)
left join given.workflow_evals as evals using (application, workflow)
cross join given.radar_thresholds as thresholds
