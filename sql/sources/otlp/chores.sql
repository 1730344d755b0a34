-- materialized
-- One row per piece of housekeeping, by its topmost span. With a model call or an SDK's call in it, it is work.
select chore_id
from otlp.walk
where chore_id is not null
group by chore_id
having not bool_or(is_model or has_usage or is_sdk_work)
