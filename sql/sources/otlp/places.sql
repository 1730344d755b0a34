-- The rows of otlp.walk that are no part of housekeeping.
select * exclude (chore_id, is_sdk_work)
from otlp.walk
anti join otlp.chores using (chore_id)
