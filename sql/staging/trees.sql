-- materialized
-- One row per tree. `edges` has a hash for each caller and receiver that it shows.
-- spend_usd is the root's, which may hold what others in the tree spent. total_spend_usd counts each dollar once.
with members as (
    select
        nodes.root_id,
        nodes.application,
        false as is_stub,
        nodes.status = 'failed' as is_failed,
        if(receivers.node_id is null, null, hash(receivers.origin_application, receivers.application)) as edge
    from marts.tree_nodes as nodes
    left join staging.receivers as receivers on nodes.node_id = receivers.node_id
    union all
    select
        root_id,
        application,
        true as is_stub,
        false as is_failed,
        if(reason = 'cycle', null, hash(caller_application, application)) as edge
    from marts.tree_stubs
),

totals as (
    select
        root_id,
        count(*) filter (where not is_stub) as executions,
        count(*) filter (where is_stub) as stubs,
        count(*) filter (where is_failed) as failed_executions,
        min(application) != max(application) as is_across,
        list_sort(list_distinct(list(edge))) as edges
    from members
    group by root_id
),

failed_calls as (
    select distinct places.root_id
    from staging.outgoing as outgoing
    inner join staging.tree_places as places on outgoing.node_id = places.node_id
    where outgoing.is_failed
),

spend as (
    select
        request_id,
        sum(own_spend_usd) as usd
    from marts.own_spend
    semi join totals on request_id = totals.root_id
    group by request_id
),

called_roots as (
    select receivers.*
    from staging.receivers as receivers
    semi join totals on receivers.node_id = totals.root_id
)

select
    totals.*,
    roots.application,
    roots.tenant_id,
    roots.execution_id,
    roots.workflow,
    roots.status,
    roots.record_started_at as started_at,
    epoch_ms(roots.record_ended_at) - epoch_ms(roots.record_started_at) as duration_ms,
    roots.spend_usd,
    spend.usd as total_spend_usd,
    receivers.origin_application,
    receivers.origin_execution_id,
    totals.failed_executions > 0 or failed_calls.root_id is not null as has_failure
from staging.branches as roots
inner join totals on roots.node_id = totals.root_id
inner join spend on totals.root_id = spend.request_id
left join failed_calls on totals.root_id = failed_calls.root_id
left join called_roots as receivers on roots.node_id = receivers.node_id
