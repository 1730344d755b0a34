-- One row per application that has records, over its root executions. A caller's spend may hold its receivers' as well,
-- so a sum over several applications can count money twice.
-- key: application
--   application
--   executions
--   failed
--   cancelled
--   paused
--   ended
--   failure_rate
--   p95_duration_ms
--   spend_usd decimal(38, 12): The sum of their spend.
--   error_codes map(varchar, bigint): For each `limit.*` and `mesh.*` code, the executions whose error or its causes
--       have it.
--   first_started_at timestamptz: When the first of them started.
--   last_started_at timestamptz: When the last of them started.
with codes as (
    select
        application,
        map(list(code order by code), list(executions order by code)) as error_codes
    from marts.error_codes
    group by application
)

select
    health.*,
    coalesce(codes.error_codes, map([], [])) as error_codes
from marts.health as health
left join codes on health.application = codes.application
order by health.application
