-- One row per model step that saw an input more than once. saved_usd is what all but each input's first visit spent.
with maybe_repeated as (
    -- Most inputs are seen once. This rules those out, so that only the rest are grouped by their step and decision.
    select input_number
    from facts.numbered_inputs
    group by input_number
    having count(*) > 1
),

decisions as (
    select
        application,
        workflow,
        component,
        input_number,
        decision_number,
        count(*) as visits,
        sum(spend_usd) as spend_usd,
        min((started_at, record_started_at, position, spend_usd)) as first_visit
    from facts.numbered_inputs
    semi join maybe_repeated using (input_number)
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
    group by application, workflow, component, input_number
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
