-- The members of each group in $groups, with the value of that group's figure as a whole number: 1 for a failure,
-- milliseconds, billionths of a dollar, or millionths of a score. One that has no such value is left out.
-- The other files of this folder read these rows as `units`. See meshhub/changes/explaining/groups.py for a group.
with selections as (
    select unnest(
        $groups::json::struct(
            number int, figure varchar, application varchar, workflow varchar, of_requests boolean, from_ms bigint,
            until_ms bigint, versions varchar[], has_hours boolean, cause varchar[], thinning int[]
        )[],
        recursive := true
    )
),

-- A thinned group takes only executions of some rarity. With that in the key of the join, it never meets the others.
keyed as (
    select
        selections.* exclude (cause),
        if(selections.cause is null, null, hash(selections.cause)) as cause,
        outcomes.is_failed,
        rarities.rarity
    from selections
    cross join (values (true), (false)) as outcomes (is_failed)
    cross join range(21) as rarities (rarity)
    where rarities.rarity >= if(outcomes.is_failed, list_min(selections.thinning), selections.thinning[2])
),

hours as (
    select unnest($hours::json::struct(number int, hour bigint)[], recursive := true)
),

causes as (
    select
        node_id,
        hash([cause_application, cause_code, cause_workflow, cause_component, cause_dependency]) as cause
    from marts.failures
    where $has_causes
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
        keyed.number,
        executions.node_id,
        executions.request_id,
        keyed.of_requests,
        executions.application,
        executions.workflow,
        executions.application_version,
        executions.rarity,
        epoch_ms(executions.started_at) // 3600000 as hour,
        keyed.has_hours,
        keyed.figure = 'spendUsd' and coalesce(requests.unpriced_calls, executions.unpriced_calls) > 0 as is_unpriced,
        keyed.is_failed and (keyed.cause is null or keyed.cause = causes.cause) as is_failure,
        if(is_failure, keyed.thinning[1], keyed.thinning[2]) as halvings,
        case keyed.figure
            when 'failureRate' then if(keyed.is_failed or executions.duration_ms is not null, is_failure::double, null)
            when 'durationMs' then if(executions.duration_ms >= 0, executions.duration_ms, null)
            when 'spendUsd' then round(coalesce(requests.usd, executions.own_spend_usd)::double * 1e9)
            else round(scores.value)
        end as value
    from marts.own_spend as executions
    inner join keyed
        on
            executions.application = keyed.application
            and executions.rarity = keyed.rarity
            and (executions.status = 'failed') = keyed.is_failed
            and if($has_workflows, executions.workflow, '') = coalesce(keyed.workflow, '')
            and executions.started_at >= make_timestamptz(1000 * keyed.from_ms)
            and executions.started_at < make_timestamptz(1000 * keyed.until_ms)
    left join causes on executions.node_id = causes.node_id
    left join requests on if(keyed.of_requests, executions.node_id, null) = requests.request_id
    left join scores
        on
            executions.node_id = scores.node_id
            and keyed.figure = scores.figure and keyed.of_requests = scores.of_requests
    where
        (executions.is_request or not keyed.of_requests)
        and (keyed.versions is null or list_contains(keyed.versions, executions.application_version))
        and ($reaching is null or executions.request_id in (select reaching.request_id from reaching))
)

select
    chosen.* exclude (has_hours, is_failure, rarity, halvings),
    1 << chosen.halvings as weight
from chosen
left join hours on chosen.number = hours.number and chosen.hour = hours.hour
where
    chosen.value is not null and chosen.rarity >= chosen.halvings and (not chosen.has_hours or hours.hour is not null)
