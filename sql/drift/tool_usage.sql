select
    application,
    workflow,
    tool,
    calls,
    failed_calls,
    last_seen_at
from marts.tool_usage
