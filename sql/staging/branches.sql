-- materialized
-- One row per execution that is part of a tree, with the one that it is under: a child's parent, a receiver's caller.
with recursive calling (node_id) as (
    select node_id from staging.answered_calls
    union all
    select node_id from staging.stubs
),

on_the_way (node_id) as (
    select node_id from calling
    union
    select children.parent_id
    from staging.children as children
    inner join on_the_way on children.node_id = on_the_way.node_id
),

members as (
    select node_id from on_the_way
    union all
    select node_id from staging.receivers
)

select
    nodes.* exclude (parent_id, depth, application_version),
    coalesce(nodes.parent_id, answered.node_id) as under_id,
    answered.position as call_position
from staging.nodes as nodes
semi join members on nodes.node_id = members.node_id
left join staging.answered_calls as answered on nodes.node_id = answered.receiver_id
