-- The calls that each application received, by caller and by the fields that may name the tool that was called.
select
    application,
    caller,
    workflow,
    served_tool,
    caller_tool,
    first_tool,
    is_for_no_tool,
    sum(calls)::bigint as calls,
    min(first_seen_at) as first_seen_at,
    max(last_seen_at) as last_seen_at
from facts.received_calls
group by all
order by all
