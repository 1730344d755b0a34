-- materialized
-- One row per subject of marts.watched and workflow, with what is usual for it.
-- A batch is a workflow that runs in at most four hours of the day, and over three days or more.
with workflows as (
    select
        application,
        dependency,
        workflow,
        count(*) as size,
        quantile_disc(nullif(duration_ms, 0), [0.05, 0.5, 0.95]) as durations,
        quantile_disc(if(nano_usd > 0, nano_usd, null), [0.05, 0.5, 0.95]) as spends,
        bit_count(bit_or(1 << abs(started_ms // 3600000 % 24))) <= 4
        and max(started_ms) // 86400000 - min(started_ms) // 86400000 >= 2 as is_batch
    from marts.watched
    group by all
)

select
    subjects.*,
    workflows.workflow,
    workflows.is_batch,
    row_number() over (partition by application, dependency order by workflows.size desc, workflows.workflow asc) = 1
        as is_commonest,
    sum(workflows.size) over (partition by application, dependency) as subject_size,
    workflows.durations[1] as least_ms,
    workflows.durations[2] as median_ms,
    workflows.durations[3] as most_ms,
    workflows.spends[1] as least_spend,
    workflows.spends[2] as median_spend,
    workflows.spends[3] as most_spend
from workflows
inner join marts.watched_subjects as subjects using (application, dependency)
