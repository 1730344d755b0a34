-- One row per application, workflow and tool, with its calls, its failed calls and the time of the last.
select
    application,
    workflow,
    tool,
    sum(calls)::bigint as calls,
    sum(failed_calls)::bigint as failed_calls,
    max(last_seen_at) as last_seen_at
from staging.tool_sums
group by all
