select
    caller as from_,
    receiver as "to",
    calls,
    workflows,
    tools,
    failed_calls,
    p95_duration_ms
from marts.edges
order by caller, receiver
