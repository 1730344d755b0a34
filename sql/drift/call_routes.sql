-- The calls between applications, by the workflow and the tool that made them.
select
    caller as from_,
    receiver as "to",
    workflow,
    tool,
    count(*) as calls,
    count(*) filter (where is_failed) as failed_calls,
    count(*) filter (where receiver_id is null) as unreceived_calls,
    bool_and(is_foreign) as is_foreign,
    max(started_at) as last_seen_at
from marts.calls
group by all
order by caller asc, receiver asc, workflow asc, tool asc nulls last
