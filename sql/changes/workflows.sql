-- Sums by workflow of $periods, a JSON list of {number, application, dependency, from_ms, until_ms, stride, signal}.
-- They are of one row in every `stride`. `hits` counts the signal, which is `failure`, `slow` or `dear`. With the last
-- two goes a score, which here is a thousand times the logarithm of the duration or spend.
with periods as (
    select unnest(
        $periods::json::struct(
            number int,
            application varchar,
            dependency varchar,
            from_ms bigint,
            until_ms bigint,
            stride bigint,
            signal varchar
        )[],
        recursive := true
    )
),

sampled as (
    select
        periods.number,
        periods.signal,
        watched.stream,
        watched.is_ended,
        watched.is_failed,
        case periods.signal when 'slow' then watched.duration_ms when 'dear' then watched.nano_usd end as value
    from marts.watched as watched
    inner join periods
        on
            watched.subject = hash(hash(periods.application), hash(periods.dependency))
            and watched.started_ms >= periods.from_ms and watched.started_ms < periods.until_ms
    where (hash(watched.started_ms) >> 1)::bigint % periods.stride = 0
),

scored as (
    select
        number,
        stream,
        case signal
            when 'slow' then value > slow_ms
            when 'dear' then value > dear_nano_usd
            else if(is_ended, is_failed, null)
        end as is_hit,
        if(value > 0, 1000 * ln(value), null)::bigint as score
    from sampled
    inner join marts.usual_values using (stream)
)

select
    number,
    workflow,
    count(*) as size,
    sum(is_hit::int)::bigint as hits,
    count(score) as scored,
    coalesce(sum(score), 0)::bigint as scores,
    coalesce(sum(score * score), 0)::bigint as squares
from scored
inner join marts.streams using (stream)
where is_hit is not null
group by number, workflow
order by number, workflow
