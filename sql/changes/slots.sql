-- One row per application, with a list for each sum over its slots of time, oldest first. A slot is an hour. It is five
-- minutes if the records span under three days, and several hours if they span over 3,000.
-- A score is a thousand times the logarithm of a value over its workflow's median, so that the mix of workflows does
-- not move it. It is held between the workflow's 5th and 95th percentiles, or a long tail would drown it.
with workflows as (
    select
        application,
        workflow,
        quantile_disc(nullif(duration_ms, 0), [0.05, 0.5, 0.95]) as durations,
        quantile_disc(if(nano_usd > 0, nano_usd, null), [0.05, 0.5, 0.95]) as spends
    from facts.measures
    group by all
),

applications as (
    select
        application,
        quantile_disc(duration_ms, 0.95) as slow_ms,
        quantile_disc(nano_usd, 0.95) as dear_nano_usd,
        (max(started_ms) - min(started_ms)) // 3600000 as hours,
        if(hours < 72, 300000, (hours // 3000 + 1) * 3600000) as slot_ms
    from facts.measures
    group by application
),

usual as (
    select
        application,
        workflow,
        applications.* exclude (application),
        durations[1] as least_ms,
        durations[2] as median_ms,
        durations[3] as most_ms,
        spends[1] as least_spend,
        spends[2] as median_spend,
        spends[3] as most_spend
    from workflows
    inner join applications using (application)
),

scored as (
    select
        *,
        if(duration_ms > 0, 1000 * ln(least(greatest(duration_ms, least_ms), most_ms) / median_ms), null)::bigint
            as duration_score,
        if(nano_usd > 0, 1000 * ln(least(greatest(nano_usd, least_spend), most_spend) / median_spend), null)::bigint
            as spend_score
    from facts.measures
    inner join usual using (application, workflow)
),

slots as (
    select
        application,
        min(started_ms) as first_ms,
        max(started_ms) as last_ms,
        count(*) as executions,
        sum(is_ended::int) as ended,
        sum(is_failed::int) as failed,
        count(duration_score) as timed,
        sum(coalesce(duration_score, 0)) as duration_scores,
        sum(coalesce(duration_score * duration_score, 0)) as duration_squares,
        sum((duration_ms > slow_ms is true)::int) as slow,
        count(spend_score) as priced,
        sum(coalesce(spend_score, 0)) as spend_scores,
        sum(coalesce(spend_score * spend_score, 0)) as spend_squares,
        count(nano_usd) as known,
        sum((nano_usd > dear_nano_usd is true)::int) as dear,
        sum(coalesce(nano_usd, 0)) // 1000 as micro_usd
    from scored
    group by application, started_ms // slot_ms
)

-- The lists of one row share an order. Python sorts them, which costs less than a sort for each list here.
select
    application,
    list(columns(* exclude (application))::bigint)
from slots
group by application
order by application
