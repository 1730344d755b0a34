-- One page of the search, after a row that holds only the total. A parameter that is null is no filter.
-- A cause's figures are those of the whole mesh, so a search by cause is not narrowed to the applications in focus.
with reported_failures as (
    select *
    from marts.failures
    where coalesce($cause, $cause_application) is not null or $requests = 'failed'
    qualify
        not exists (select 1 from given.focus) or cause_application in (select application from given.focus)
        or bool_or(application in (select application from given.focus)) over (
            partition by cause_application, cause_code, cause_workflow, cause_component, cause_dependency
        )
),

-- A key may be written APPLICATION:KEY, and then holds only for that application's executions.
conditions as (
    select unnest(
        from_json(coalesce($conditions, '[]'), '[{"key": "text", "value": "text", "is_negated": "boolean"}]'),
        recursive := true
    )
),

traced_requests as (
    select request_id from marts.own_spend
    where $trace_id is not null and starts_with(execution_id, $trace_id || ':')
),

visits as (
    select
        record_id,
        count(*) as visits
    from marts.search_traits
    where
        $step is not null and trait = 'step' and first_name = coalesce($step_workflow, first_name)
        and second_name = $step
    group by record_id
),

-- A list of requests shows, and is sorted by, the spend of all the executions of each.
request_spend as (
    select
        request_id,
        sum(own_spend_usd)::double as usd,
        sum(unpriced_calls)::bigint as unpriced_calls
    from marts.own_spend
    where coalesce($requests, $trace_id) is not null
    group by request_id
),

found as materialized (
    select
        age,
        node_id,
        case $sort
            when 'newest' then age
            when 'spend' then if($requests is null, spend_usd, request_spend.usd)
            when 'duration' then duration_ms
        end as weight
    from marts.search_index
    left join request_spend on node_id = request_spend.request_id
    where
        ($text is null or contains(words, lower($text)) or node_id in (select request_id from traced_requests))
        -- A line break separates the fields in `words`, so text that holds one must lie within a field.
        and (
            $text is null or not contains($text, chr(10))
            or list_bool_or(list_transform(
                [execution_id, root_execution_id, thread_id, workflow, application],
                lambda field: contains(lower(field), lower($text))
            ))
        )
        and ($application is null or application = $application)
        and (
            coalesce($cause, $cause_application) is not null or $requests = 'failed'
            or application in (select application from given.focus) or not exists (select 1 from given.focus)
        )
        and ($requests is null or node_id in (
            select node_id from marts.own_spend
            where $requests is not null and is_request
        ))
        and (
            $trace_id is null or not exists (select 1 from traced_requests)
            or node_id in (select request_id from traced_requests)
        )
        and ($tenant is null or tenant_id = $tenant)
        and ($workflow is null or workflow = $workflow)
        and ($status is null or status = $status)
        and ($since is null or started_at >= $since)
        and ($until is null or started_at < $until)
        and (coalesce($caller, $receiver, $calls) is null or node_id in (
            select record_id from marts.search_traits
            where
                coalesce($caller, $receiver, $calls) is not null
                and (trait = 'failed call' or (trait = 'call' and $calls is null))
                and first_name = coalesce($caller, first_name)
                and second_name = coalesce($receiver, second_name)
        ))
        and ($error is null or node_id in (
            select record_id from marts.search_traits
            where trait = 'error' and first_name = $error
        ))
        and ((coalesce($cause, $cause_application) is null and $requests is distinct from 'failed') or node_id in (
            select node_id from reported_failures
            where
                cause_code = coalesce($cause, cause_code)
                and cause_application = coalesce($cause_application, cause_application)
                and (cause_workflow is not distinct from $cause_workflow or coalesce($cause_workflow, $exact) is null)
                and (cause_component is not distinct from $cause_step or coalesce($cause_step, $exact) is null)
                and (cause_dependency is not distinct from $cause_peer or coalesce($cause_peer, $exact) is null)
        ))
        and ($step is null or node_id in (select record_id from visits))
        and ($tool is null or node_id in (
            select record_id from flat.tool_calls
            where tool = $tool and ($tool_calls is null or coalesce(tool_status, status) in ('failed', 'timed-out'))
        ))
        and ($message is null or node_id in (
            select coalesce(children.record_id, errors.node_id)
            from flat.errors as errors
            left join flat.children as children on errors.node_id = children.node_id
            where $message is not null and contains(lower(concat_ws(' ', code, name, message)), lower($message))
        ))
        and ($conditions is null or node_id in (
            select node_id
            from marts.dimensions
            cross join conditions
            where $conditions is not null
            group by node_id
            having bool_and(is_negated != (
                contains(pairs, concat(chr(30), key, chr(31), value, chr(30)))
                or (
                    starts_with(key, application || ':')
                    and contains(pairs, concat(chr(30), key[length(application) + 2:], chr(31), value, chr(30)))
                )
            ))
        ))
),

page as (
    select * from found
    order by weight desc nulls last, age asc
    limit $most offset $skipped
)

select
    count(*) as total,
    sum(visits.visits)::bigint as visits
from found
left join visits on found.node_id = visits.record_id
union all by name
select
    listed.* exclude (words),
    page.weight,
    visits.visits,
    failures.cause_code,
    failures.cause_application,
    coalesce(request_spend.usd, listed.spend_usd) as shown_usd,
    coalesce(request_spend.unpriced_calls, spend.unpriced_calls) as unpriced_calls
from page
inner join marts.search_index as listed on page.age = listed.age
left join marts.failures as failures on listed.node_id = failures.node_id
left join marts.own_spend as spend on listed.node_id = spend.node_id
left join request_spend on listed.node_id = request_spend.request_id
left join visits on listed.node_id = visits.record_id
order by total asc nulls last, weight desc nulls last, age asc
