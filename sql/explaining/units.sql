-- The members of each group in $groups, with the value of that group's figure as a whole number: 1 for a failure,
-- milliseconds, billionths of a dollar, or millionths of a score. One that has no such value is left out.
-- The other files of this folder read these rows as `units`. See meshhub/changes/explaining/groups.py for a group.
with selections as materialized (
    select unnest(
        $groups::json::struct(
            number int, figure varchar, application varchar, workflow varchar, of_requests boolean, from_ms bigint,
            until_ms bigint, versions varchar[], has_hours boolean, cause varchar[]
        )[],
        recursive := true
    )
),

hours as (
    select unnest($hours::json::struct(number int, hour bigint)[], recursive := true)
),

requests as (
    select
        request_id,
        sum(own_spend_usd) as usd,
        sum(unpriced_calls) as unpriced_calls
    from marts.own_spend
    where $sums_requests
    group by request_id
),

reaching as (
    select request_id
    from marts.own_spend
    where $reaching is not null and application in (select unnest($reaching::json::varchar[]))
),

scores as (
    select
        if(whole.of_requests, executions.request_id, executions.node_id) as node_id,
        whole.of_requests,
        'score:' || scores.name as figure,
        avg(round(scores.value * 1e6)) as value
    from marts.own_spend as executions
    inner join facts.scores as scores on executions.node_id = scores.record_id
    cross join (values (true), (false)) as whole (of_requests)
    where $has_scores
    group by all
),

chosen as (
    select
        selections.number,
        executions.node_id,
        executions.request_id,
        selections.of_requests,
        executions.application,
        executions.workflow,
        executions.application_version,
        epoch_ms(executions.started_at) // 3600000 as hour,
        selections.has_hours,
        -- The same on every run, however the hub is cut into shards.
        hash(executions.execution_id, executions.application, executions.tenant_id) as lot,
        selections.figure = 'spendUsd' and coalesce(requests.unpriced_calls, executions.unpriced_calls) > 0
            as is_unpriced,
        executions.status = 'failed' and (
            selections.cause is null or selections.cause is not distinct from [
                failures.cause_application, failures.cause_code, failures.cause_workflow, failures.cause_component,
                failures.cause_dependency
            ]
        ) as is_failure,
        case selections.figure
            when 'failureRate'
                then if(executions.status = 'failed' or executions.duration_ms is not null, is_failure::double, null)
            when 'durationMs' then if(executions.duration_ms >= 0, executions.duration_ms, null)
            when 'spendUsd' then round(coalesce(requests.usd, executions.own_spend_usd)::double * 1e9)
            else round(scores.value)
        end as value
    from marts.own_spend as executions
    inner join selections on executions.application = selections.application
    left join marts.failures as failures on executions.node_id = failures.node_id
    left join requests on if(selections.of_requests, executions.node_id, null) = requests.request_id
    left join scores
        on
            executions.node_id = scores.node_id
            and selections.figure = scores.figure and selections.of_requests = scores.of_requests
    where
        (executions.is_request or not selections.of_requests)
        and epoch_ms(executions.started_at) >= selections.from_ms
        and epoch_ms(executions.started_at) < selections.until_ms
        and (selections.workflow is null or executions.workflow = selections.workflow)
        and (selections.versions is null or list_contains(selections.versions, executions.application_version))
        and ($reaching is null or executions.request_id in (select reaching.request_id from reaching))
)

select chosen.* exclude (has_hours, is_failure)
from chosen
left join hours on chosen.number = hours.number and chosen.hour = hours.hour
where chosen.value is not null and (not chosen.has_hours or hours.hour is not null)
