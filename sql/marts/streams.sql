-- materialized
-- One row per stream of marts.watched, without those of tools that only carry calls.
-- A slot of time is an hour. It is five minutes if a subject spans under three days, and several hours past 3,000.
-- A batch is a workflow that runs in at most four hours of the day, and on days that span three or more.
with streams as (
    select
        application,
        dependency,
        workflow,
        subject,
        stream,
        count(*) as size,
        min(started_ms) as first_ms,
        max(started_ms) as last_ms,
        bit_count(bit_or(1 << abs(started_ms // 3600000 % 24))) as hours_of_day
    from marts.watched
    group by all
),

kept as (
    select * from streams
    where dependency = ''
    union all
    select streams.*
    from streams
    semi join marts.dependencies as known on streams.application = known.application and streams.dependency = known.name
)

select
    application,
    dependency,
    workflow,
    subject,
    stream,
    size,
    (sum(size) over subjects)::bigint as subject_size,
    (sum(size) over ())::bigint as whole_size,
    (max(last_ms) over subjects - min(first_ms) over subjects) // 3600000 as hours,
    if(hours < 72, 300000, (hours // 3000 + 1) * 3600000) as slot_ms,
    hours_of_day <= 4 and last_ms // 86400000 - first_ms // 86400000 >= 2 as is_batch,
    row_number() over (partition by subject order by size desc, workflow asc) = 1 as is_commonest
from kept
window subjects as (partition by subject)
