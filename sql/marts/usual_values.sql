-- materialized
-- One row per stream, with the percentiles that its scores are measured by, and its subject's 95th percentiles.
-- None of these is reported, and a percentile keeps all its values in memory. So past two million rows they come from a
-- sample, picked by the start's hash, which leaves small streams whole and takes at least 1,000 rows of any other.
with strides as (
    select
        stream,
        subject,
        least(whole_size // 2000000, size // 1000) + 1 as stride,
        least(whole_size // 2000000, subject_size // 1000) + 1 as subject_stride
    from marts.streams
),

of_streams as (
    select
        stream,
        quantile_disc(nullif(duration_ms, 0), [0.05, 0.5, 0.95]) as durations,
        quantile_disc(if(nano_usd > 0, nano_usd, null), [0.05, 0.5, 0.95]) as spends
    from marts.watched
    inner join strides using (stream)
    where (hash(started_ms) >> 1)::bigint % stride = 0
    group by stream
),

of_subjects as (
    select
        strides.subject,
        quantile_disc(duration_ms, 0.95) as slow_ms,
        quantile_disc(nano_usd, 0.95) as dear_nano_usd
    from marts.watched
    inner join strides using (stream)
    where (hash(started_ms) >> 1)::bigint % subject_stride = 0
    group by strides.subject
)

select
    streams.stream,
    streams.slot_ms,
    streams.subject_size,
    streams.is_commonest,
    of_subjects.slow_ms,
    of_subjects.dear_nano_usd,
    of_streams.durations[1] as least_ms,
    of_streams.durations[2] as median_ms,
    of_streams.durations[3] as most_ms,
    of_streams.spends[1] as least_spend,
    of_streams.spends[2] as median_spend,
    of_streams.spends[3] as most_spend
from marts.streams as streams
left join of_streams on streams.stream = of_streams.stream
left join of_subjects on streams.subject = of_subjects.subject
