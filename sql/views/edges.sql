-- One row per pair of applications with an observed call: `calls`, summed up.
-- key: from_application, to_application
--   from_application
--   to_application
--   calls bigint: Calls, each counted once.
--   failed_calls bigint: Those that failed, timed out or were refused.
--   p95_duration_ms
--   workflows varchar[]: The caller's workflows, sorted.
--   tools varchar[]: The caller's tools, sorted.
select
    *,
    caller as from_application,
    receiver as to_application
from marts.edges
order by caller, receiver
