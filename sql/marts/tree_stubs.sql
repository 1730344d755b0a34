-- materialized
-- One row per stub in a tree, with its call. A root that is itself under a call is on a cycle, and that call is a stub.
with stubs as (
    select * from staging.stubs
    union all
    select
        under_id as node_id,
        call_position as position,
        application,
        execution_id,
        'cycle' as reason
    from marts.tree_nodes
    where depth = 0 and under_id is not null
),

placed as (
    select
        stubs.*,
        places.root_id,
        places.tree_order
    from staging.tree_places as places
    inner join stubs on places.node_id = stubs.node_id
)

select
    placed.*,
    outgoing.application as caller_application,
    outgoing.execution_id as caller_execution_id,
    outgoing.tool,
    outgoing.idempotency_key,
    outgoing.status as call_status,
    outgoing.started_at as call_started_at,
    outgoing.ended_at as call_ended_at
from staging.outgoing as outgoing
inner join placed on outgoing.node_id = placed.node_id and outgoing.position = placed.position
