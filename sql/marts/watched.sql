-- One row per root execution, whose `dependency` is empty, and one per call of a dependency that has a time.
-- An application and a dependency together are a subject of the search for changes, and with a workflow they are a
-- stream. Both are also given as numbers, on which joins and groups take a third of the time.
with watched as not materialized (
    select
        application,
        '' as dependency,
        workflow,
        started_ms,
        conversation,
        request,
        is_failed,
        is_ended,
        duration_ms,
        nano_usd
    from facts.measures
    union all
    select
        application,
        name as dependency,
        workflow,
        started_ms,
        conversation,
        request,
        is_failed,
        true as is_ended,
        duration_ms,
        null::bigint as nano_usd
    from marts.dependency_calls
    where started_ms is not null and name != ''
)

select
    *,
    hash(hash(application), hash(dependency)) as subject,
    hash(subject, hash(workflow)) as stream
from watched
