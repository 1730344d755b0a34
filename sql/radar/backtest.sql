-- One row for one step: what reusing each input's first decision would have saved, which is every later visit.
select
    count(*) as inputs,
    sum(visits - 1)::bigint as saved_calls,
    sum(later_model_calls)::bigint as saved_model_calls,
    sum(later_spend_usd)::double as saved_usd,
    sum(differing_visits)::bigint as different_answers
from marts.step_inputs
where application = $application and workflow = $workflow and component = $component
