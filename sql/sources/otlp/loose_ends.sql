-- One row that counts the spans whose parent is missing, those of them that joined an execution, the cycles, the traces
-- in flight, and the pieces of housekeeping that began within the window.
select
    count(*) filter (where is_orphan) as orphans,
    (select count(*) from otlp.adoptions) as adopted,
    (select count(*) from otlp.cycle_starts) as cycles,
    (select count(*) from otlp.in_flight) as in_flight,
    (select count(*) from otlp.chores_in_window) as housekeeping
from otlp.links
