-- One row per root execution, whose `dependency` is empty, and one per call of a dependency that has a time.
-- An application and a dependency together are a subject of the search for changes.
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
semi join marts.dependencies using (application, kind, name)
where started_ms is not null and name != ''
