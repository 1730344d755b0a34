-- materialized
-- One row per score of an execution that counts.
select scores.*
from flat.scores as scores
anti join staging.left_out as left_out on scores.record_id = left_out.record_id
