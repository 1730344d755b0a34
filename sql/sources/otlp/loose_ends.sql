-- One row, with the counts of all shards together.
select sum(columns(*))::bigint
from otlp.loose_counts
