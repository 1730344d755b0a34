-- For each set of edges that a tree shows, the most preferred such tree.
with shown as (
    select
        places.root_id,
        receivers.origin_application as caller,
        receivers.application as receiver
    from staging.receivers as receivers
    inner join staging.tree_places as places on receivers.node_id = places.node_id
    union
    select
        nodes.root_id,
        nodes.application as caller,
        stubs.application as receiver
    from staging.stubs as stubs
    inner join marts.tree_nodes as nodes on stubs.node_id = nodes.node_id
),

edge_sets as (
    select
        root_id,
        list_sort(list(hash(caller, receiver))) as edges
    from shown
    group by root_id
)

select
    min_by(trees.root_id, trees.preference) as root_id,
    min(trees.preference) as preference,
    edge_sets.edges
from edge_sets
inner join marts.tree_preference as trees on edge_sets.root_id = trees.root_id
group by edge_sets.edges
order by preference
