-- The figures of each of $periods, a JSON list of {number, application, dependency, from_ms, until_ms, is_timed}, that
-- holds an execution or a call. A percentile keeps all its values in memory, so it is given only if `is_timed`.
with periods as (
    select unnest(
        $periods::json::struct(
            number int, application varchar, dependency varchar, from_ms bigint, until_ms bigint, is_timed boolean
        )[],
        recursive := true
    )
)

select
    periods.number,
    count(watched.nano_usd) as priced,
    sum(watched.is_ended::int)::bigint as ended,
    sum(watched.is_failed::int)::bigint as failed,
    count(watched.duration_ms) as timed,
    quantile_disc(if(periods.is_timed, watched.duration_ms, null), 0.95) as p95_duration_ms,
    sum(watched.nano_usd)::double / 1e9 as own_spend_usd
from marts.watched as watched
inner join periods
    on
        watched.subject = hash(hash(periods.application), hash(periods.dependency))
        and watched.started_ms >= periods.from_ms and watched.started_ms < periods.until_ms
group by periods.number
