-- A child has no times of its own, so it takes those of its steps.
select
    node_id,
    min(started_at) as started_at,
    max(ended_at) as ended_at
from flat.steps
where node_id in (select unnest($node_ids::json::bigint[]))
group by node_id
