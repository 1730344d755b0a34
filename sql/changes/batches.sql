-- One row per batch that ever failed, with a list for each sum over its application's slots. They share an order.
with batches as (
    select
        application,
        workflow,
        slot_ms
    from marts.streams
    where is_batch and dependency = ''
),

slots as (
    select
        application,
        workflow,
        min(measures.started_ms) as first_ms,
        sum(measures.is_ended::int) as ended,
        sum(measures.is_failed::int) as failed
    from facts.measures as measures
    inner join batches using (application, workflow)
    group by application, workflow, measures.started_ms // batches.slot_ms
)

select
    application,
    list(columns(* exclude (application, workflow))::bigint)
from slots
group by application, workflow
having sum(failed) > 0
order by application, workflow
