-- One row that counts, within the window, the spans whose parent is missing, those of them that joined an execution,
-- the cycles, the traces in flight, and the pieces of housekeeping.
with noted as (
    select
        node_id,
        'orphan' as kind
    from otlp.links
    where is_orphan
    union all
    select
        node_id,
        'adopted' as kind
    from otlp.adoptions
    union all
    select
        node_id,
        'cycle' as kind
    from otlp.cycle_starts
)

select
    count(*) filter (where noted.kind = 'orphan') as orphans,
    count(*) filter (where noted.kind = 'adopted') as adopted,
    count(*) filter (where noted.kind = 'cycle') as cycles,
    (select count(*) filter (where is_in_window) from otlp.in_flight) as in_flight,
    (select count(*) from otlp.chores_in_window) as housekeeping
from otlp.spans_in_window as spans
inner join noted on spans.node_id = noted.node_id
