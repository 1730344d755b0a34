-- The sums by workflow of $periods, a JSON list of {number, application, dependency, from_ms, until_ms, signal}.
-- `hits` counts the signal, which is `failure`, `slow` or `dear`. With the last two go a score and its median.
with periods as (
    select unnest(
        $periods::json::struct(
            number int, application varchar, dependency varchar, from_ms bigint, until_ms bigint, signal varchar
        )[],
        recursive := true
    )
),

chosen as (
    select
        periods.number,
        signals.workflow,
        case periods.signal when 'slow' then signals.slow when 'dear' then signals.dear else signals.failure end as hit,
        case periods.signal when 'slow' then signals.duration_score when 'dear' then signals.spend_score end as score,
        case periods.signal when 'slow' then signals.median_ms when 'dear' then signals.median_spend end as median
    from marts.signals as signals
    inner join periods
        on
            signals.application = periods.application and signals.dependency = periods.dependency
            and signals.started_ms >= periods.from_ms and signals.started_ms < periods.until_ms
)

select
    number,
    workflow,
    count(*) as size,
    sum(hit)::bigint as hits,
    count(score) as scored,
    coalesce(sum(score), 0)::bigint as scores,
    coalesce(sum(score * score), 0)::bigint as squares,
    min(median) as median
from chosen
where hit is not null
group by number, workflow
order by number, workflow
