-- materialized
-- One row per execution in a tree, with the call that it is under. Within a tree, tree_order runs depth first.
select
    branches.*,
    places.root_id,
    places.tree_order,
    places.depth,
    outgoing.tool,
    outgoing.idempotency_key,
    outgoing.status as call_status,
    outgoing.started_at as call_started_at,
    outgoing.ended_at as call_ended_at
from staging.branches as branches
inner join staging.tree_places as places on branches.node_id = places.node_id
left join staging.outgoing as outgoing
    on branches.under_id = outgoing.node_id and branches.call_position = outgoing.position
