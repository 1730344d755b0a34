-- The figures of each of $periods, a JSON list of {number, application, from_ms, until_ms}, that holds an execution.
with periods as (
    select unnest(
        $periods::json::struct(number int, application varchar, from_ms bigint, until_ms bigint)[],
        recursive := true
    )
)

select
    periods.number,
    count(measures.nano_usd) as priced,
    sum(measures.is_ended::int)::bigint as ended,
    sum(measures.is_failed::int)::bigint as failed,
    count(measures.duration_ms) as timed,
    quantile_disc(measures.duration_ms, 0.95) as p95_duration_ms,
    sum(measures.nano_usd)::double / 1e9 as own_spend_usd
from facts.measures as measures
inner join periods
    on
        measures.application = periods.application
        and measures.started_ms >= periods.from_ms and measures.started_ms < periods.until_ms
group by periods.number
