-- One row per input of one step, with its usual decision. The most visited inputs come first.
select
    input_hash,
    usual_decision as decision,
    usual_visits / visits as share,
    visits,
    decisions,
    spend_usd::double as spend_usd,
    example_execution_id
from marts.step_inputs
where application = $application and workflow = $workflow and component = $component
order by visits desc, input_hash asc
limit $most
