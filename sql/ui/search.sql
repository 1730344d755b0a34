-- One page of the search, after a row that holds only the total. A parameter that is null is no filter.
with found as materialized (
    select
        age,
        case $sort
            when 'newest' then age
            when 'spend' then spend_usd
            when 'duration' then duration_ms
        end as weight
    from marts.search_index
    where
        ($text is null or contains(words, lower($text)))
        -- A line break separates the fields in `words`, so text that holds one must lie within a field.
        and (
            $text is null or not contains($text, chr(10))
            or list_bool_or(list_transform(
                [execution_id, root_execution_id, thread_id, workflow, application],
                lambda field: contains(lower(field), lower($text))
            ))
        )
        and ($application is null or application = $application)
        and (application in (select application from given.focus) or not exists (select 1 from given.focus))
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
        and (coalesce($cause, $cause_application) is null or node_id in (
            select node_id from marts.failures
            where
                cause_code = coalesce($cause, cause_code)
                and cause_application = coalesce($cause_application, cause_application)
                and ($cause_workflow is null or cause_workflow = $cause_workflow)
                and ($cause_component is null or cause_component = $cause_component)
                and ($cause_dependency is null or cause_dependency = $cause_dependency)
        ))
        and ($step is null or node_id in (
            select record_id from marts.search_traits
            where trait = 'step' and first_name = coalesce($step_workflow, first_name) and second_name = $step
        ))
),

page as (
    select * from found
    order by weight desc nulls last, age asc
    limit $most offset $skipped
)

select count(*) as total from found
union all by name
select
    listed.* exclude (words),
    page.weight,
    failures.cause_code,
    failures.cause_application,
    spend.unpriced_calls
from page
inner join marts.search_index as listed on page.age = listed.age
left join marts.failures as failures on listed.node_id = failures.node_id
left join marts.own_spend as spend on listed.node_id = spend.node_id
order by total asc nulls last, weight desc nulls last, age asc
