-- One row per stub in a tree. A root that is itself under a call is on a cycle, and that call is a stub.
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
)

select
    stubs.*,
    places.root_id,
    places.tree_order
from stubs
inner join staging.tree_places as places on stubs.node_id = places.node_id
