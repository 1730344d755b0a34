-- One row per application that has records, over its root executions. A caller's spend may hold its receivers' as well,
-- so a sum of spend_usd over several applications can count money twice. One of own_spend_usd does not.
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
--   p50_duration_ms bigint: The median duration by nearest rank, or null.
--   p95_active_ms bigint: As p95_duration_ms, without the time spent waiting for a person.
--   own_spend_usd decimal(38, 12): The sum of their own spend.
--   unpriced_calls
with spend as (
    select
        application,
        sum(own_spend_usd) as own_spend_usd,
        sum(unpriced_calls) as unpriced_calls
    from marts.own_spend
    group by application
),

code_counts as (
    select
        application,
        code,
        sum(executions)::bigint as executions
    from marts.error_codes
    group by all
),

codes as (
    select
        application,
        map(list(code order by code), list(executions order by code)) as error_codes
    from code_counts
    group by application
)

select
    health.*,
    coalesce(codes.error_codes, map([], [])) as error_codes,
    durations.* exclude (application),
    spend.* exclude (application)
from marts.health as health
inner join spend on health.application = spend.application
left join marts.durations as durations on health.application = durations.application
left join codes on health.application = codes.application
order by health.application
