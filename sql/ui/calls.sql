-- One page of the calls between applications, after a row that holds only the total. A null parameter is no filter.
with found as materialized (
    select *
    from marts.calls
    where
        caller = coalesce($caller, caller)
        and receiver = coalesce($receiver, receiver)
        and (
            not exists (select 1 from given.focus)
            or caller in (select application from given.focus) or receiver in (select application from given.focus)
        )
        and ($workflow is null or workflow = $workflow)
        -- If $workflow is given without $tool, only that workflow's calls that name no tool are listed.
        and (tool is not distinct from $tool or coalesce($tool, $workflow) is null)
        and case $calls when 'failed' then is_failed when 'refused' then is_refused else true end
),

page as (
    select
        *,
        row_number() over (order by started_at desc, caller asc, receiver asc, idempotency_key asc) as place
    from (
        select * from found
        order by started_at desc, caller asc, receiver asc, idempotency_key asc
        limit $most offset $skipped
    ) as chosen
)

select count(*) as total from found
union all by name
select
    page.* exclude (started_at),
    strftime(make_timestamp(epoch_us(page.started_at)), '%Y-%m-%dT%H:%M:%S') as started_at,
    callers.tenant_id as caller_tenant_id,
    receivers.tenant_id as receiver_tenant_id,
    receivers.error_code as receiver_error_code
from page
left join marts.search_index as callers on page.caller_record_id = callers.node_id
left join marts.search_index as receivers on page.receiver_id = receivers.node_id
order by place asc nulls first
