-- The dependencies, with the most failed calls first and then the most calls.
select
    application,
    kind,
    name,
    calls,
    failed_calls,
    p95_duration_ms,
    first_failed_ms,
    last_failed_ms,
    tool,
    failed_through_tool
from marts.dependencies
order by failed_calls desc, calls desc, application asc, kind asc, name asc
