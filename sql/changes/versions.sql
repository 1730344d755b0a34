-- One row per version of an application that has failures and was not the first to run.
-- `clumping` is the mean number of its failures in a failure's conversation.
with versions as (
    select
        application,
        application_version,
        min(started_ms) as first_ms,
        max(started_ms) as last_ms,
        sum(is_ended::int)::bigint as ended,
        sum(is_failed::int)::bigint as failed
    from facts.measures
    group by application, application_version
    qualify first_ms > min(first_ms) over (partition by application)
),

conversations as (
    select
        application,
        application_version,
        conversation,
        count(*) as failed
    from facts.measures
    where is_failed
    group by all
),

clumps as (
    -- A thread with more failures than this is a writer's one session id, as in pairs.sql.
    select
        application,
        application_version,
        sum(if(failed <= 60, failed * failed, failed))::bigint as squares
    from conversations
    group by all
)

select
    versions.application,
    versions.first_ms,
    versions.last_ms,
    versions.ended,
    versions.failed,
    clumps.squares / versions.failed as clumping
from versions
inner join clumps using (application, application_version)
order by versions.application, versions.first_ms, versions.application_version
