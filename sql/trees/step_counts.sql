-- One row per wanted record that has any steps or tool calls, with their number.
select
    record_id,
    count(*) as steps
from (
    select record_id from flat.steps
    where $parts is null or list_position($parts::json::bigint[], part) > 0
    union all
    select record_id from flat.tool_calls
    where $parts is null or list_position($parts::json::bigint[], part) > 0
) as steps_and_calls
where record_id in (select unnest($record_ids::json::bigint[]))
group by record_id
order by record_id
