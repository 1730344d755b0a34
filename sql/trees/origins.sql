select
    root_id,
    origin_application,
    origin_execution_id
from marts.trees
where origin_application is not null and root_id in (select unnest($root_ids::json::bigint[]))
