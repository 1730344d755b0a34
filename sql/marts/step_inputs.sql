-- One row per model step and input. Visits are in the order that they happened, and no decision is one of its own.
-- Of decisions that are equally frequent, the usual one is that which was given first.
with visits as (
    select
        *,
        (coalesce(started_at, record_started_at), record_started_at, record_execution_id, tenant_id, node_id, position)
            as turn
    from staging.visits
    where input_hash is not null
),

decisions as (
    select
        application,
        workflow,
        component,
        input_hash,
        decision,
        count(*) as visits,
        sum(model_calls) as model_calls,
        sum(spend_usd) as spend_usd,
        min(turn) as first_turn,
        min_by(execution_id, turn) as first_execution_id,
        min_by(model_calls, turn) as first_model_calls,
        -- Of visits at one moment the cheapest is first, as in staging.step_repeats, which knows no executions.
        min((coalesce(started_at, record_started_at), record_started_at, position, spend_usd)) as first_visit
    from visits
    group by application, workflow, component, input_hash, decision
)

select
    application,
    workflow,
    component,
    input_hash,
    count(*) as decisions,
    sum(visits)::bigint as visits,
    sum(spend_usd) as spend_usd,
    max(visits) as usual_visits,
    first(decision order by visits desc, first_turn asc) as usual_decision,
    first(first_execution_id order by visits desc, first_turn asc) as example_execution_id,
    sum(model_calls) - min_by(first_model_calls, first_turn) as later_model_calls,
    sum(spend_usd) - min(first_visit)[4] as later_spend_usd,
    sum(visits) - min_by(visits, first_turn) as differing_visits
from decisions
group by application, workflow, component, input_hash
