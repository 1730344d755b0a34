-- One row per model step that saw an input more than once. saved_usd is what all but each input's first visit spent.
with maybe_repeated as (
    -- Most inputs are seen once. Numbers rule those out, so that only the rest are compared as text.
    select hash(input_hash) as input_number
    from flat.steps
    where model_calls > 0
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
        count(*) as visits,
        sum(spend_usd) as spend_usd,
        min((coalesce(started_at, record_started_at), record_started_at, position, spend_usd)) as first_visit
    from staging.model_steps
    semi join maybe_repeated on hash(input_hash) = maybe_repeated.input_number
    where input_hash is not null
    group by all
),

inputs as (
    select
        application,
        workflow,
        component,
        sum(visits) as visits,
        max(visits) as usual_visits,
        sum(spend_usd) - min(first_visit)[4] as later_spend_usd
    from decisions
    group by application, workflow, component, input_hash
    having sum(visits) > 1
)

select
    application,
    workflow,
    component,
    count(*) as repeated_inputs,
    sum(visits)::bigint as repeated_calls,
    sum(usual_visits)::bigint as usual_calls,
    sum(later_spend_usd) as saved_usd
from inputs
group by all
