-- A child has no times of its own, so it takes those of its steps.
-- An id begins with the number of its part, so no other part is read, as in spans.sql.
select
    node_id,
    min(started_at) as started_at,
    max(ended_at) as ended_at
from flat.steps
where
    node_id in (select unnest($node_ids::json::bigint[]))
    and list_position(list_transform($node_ids::json::bigint[], lambda id: id >> 32), part) > 0
group by node_id
