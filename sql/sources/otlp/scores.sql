-- The rows of flat.scores: one per `gen_ai.evaluation.result` event that has a name and a number.
-- Empty unless: from otlp.contents where has_scores
-- Columns: record_id bigint, name varchar, value double
with events as (
    select
        start_id,
        unnest(scores::json::struct(name varchar, value varchar, label varchar)[], recursive := true)  -- noqa: AL03
    from otlp.placed_spans
    where scores is not null
)

select
    owners.record_id,
    events.name,
    try_cast(events.value as double) as value
from otlp.owners as owners
inner join events on owners.start_id = events.start_id
where events.name is not null and abs(try_cast(events.value as double)) < 1e15
