-- One row per visit of a model step that has an input. Its input and its decision are hashes of their texts, which a
-- search for repeats over a year reads several times as fast. Among 100 million inputs of one step, the chance that
-- any two are taken for one is 1 in 3,000.
select
    application,
    workflow,
    component,
    hash(input_hash) as input_number,
    hash(decision) as decision_number,
    coalesce(started_at, record_started_at) as started_at,
    record_started_at,
    position,
    spend_usd
from staging.model_steps
where input_hash is not null
