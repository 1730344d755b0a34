-- One row, which counts the spans whose parent is missing, those of them that joined an execution, and the cycles.
select
    count(*) filter (where is_orphan) as orphans,
    (select count(*) from otlp.adoptions) as adopted,
    (select count(*) from otlp.cycle_starts) as cycles
from otlp.links
