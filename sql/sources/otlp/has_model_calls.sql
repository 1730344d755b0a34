-- One row, which says whether the traces hold any model call that counts.
select sum(calls) > 0 as has_any
from otlp.model_call_counts
