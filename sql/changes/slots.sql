-- One row per subject, with a list for each sum over its slots of time.
with slots as (
    select
        subject,
        min(started_ms) as first_ms,
        max(started_ms) as last_ms,
        count(*) as executions,
        count(failure) as ended,
        sum(is_failed::int) as failed,
        count(duration_score) as timed,
        sum(coalesce(duration_score, 0)) as duration_scores,
        sum(coalesce(duration_score * duration_score, 0)) as duration_squares,
        sum(coalesce(slow, 0)) as slow,
        count(spend_score) as priced,
        sum(coalesce(spend_score, 0)) as spend_scores,
        sum(coalesce(spend_score * spend_score, 0)) as spend_squares,
        count(nano_usd) as known,
        sum(coalesce(dear, 0)) as dear,
        sum(coalesce(nano_usd, 0)) // 1000 as micro_usd,
        sum(commonest) as commonest
    from marts.signals
    group by subject, slot
),

names as (
    select
        subject,
        application,
        dependency
    from marts.streams
    where is_commonest
)

-- The lists of one row share an order. Python sorts them, which costs less than a sort for each list here.
select
    application,
    dependency,
    list(columns(* exclude (subject, application, dependency))::bigint)
from slots
inner join names using (subject)
group by application, dependency
order by application, dependency
