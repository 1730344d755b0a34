-- One row per execution in a tree. Within a tree, tree_order runs depth first.
select
    branches.*,
    places.root_id,
    places.tree_order,
    places.depth
from staging.branches as branches
inner join staging.tree_places as places on branches.node_id = places.node_id
