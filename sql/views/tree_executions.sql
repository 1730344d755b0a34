-- One row per execution in one of `trees`: its root, the receivers of calls, and the in-process children on the way to
-- a call. A row's spend_usd may hold that of the rows below it: never sum it over a tree.
-- key: tree_id, position
--   tree_id
--   position bigint: Its place in the tree, depth first from 1: an execution, then its children, then its calls'
--       receivers.
--   depth bigint: 0 for the tree's root.
--   application
--   tenant_id
--   root_execution_id varchar: The root execution whose record holds it, which need not be the top of the tree. With
--       application and tenant_id, it joins to `executions`.
--   execution_id varchar: Its own id.
--   workflow
--   status
--   error_code
--   spend_usd decimal(38, 12): Its own spend, as in `executions` or `child_executions`.
--   is_child boolean: Whether it is an in-process child.
--   parent_position bigint: The position of the row above it: a child's parent, or a receiver's caller. Null for the
--       tree's root.
--   parent_application varchar: That row's application.
--   parent_execution_id varchar: That row's execution.
--   tool varchar: The tool whose call reached it. Null for a child and for the tree's root.
--   idempotency_key varchar: That call's key.
select
    nodes.* exclude (tool, idempotency_key),
    trees.tree_id,
    nodes.tree_order + 1 as position,
    nodes.record_execution_id as root_execution_id,
    nodes.node_id != nodes.record_id as is_child,
    parents.tree_order + 1 as parent_position,
    parents.application as parent_application,
    parents.execution_id as parent_execution_id,
    if(nodes.depth = 0, null, nodes.tool) as tool,
    if(nodes.depth = 0, null, nodes.idempotency_key) as idempotency_key
from marts.tree_nodes as nodes
inner join marts.named_trees as trees on nodes.root_id = trees.root_id
left join marts.tree_nodes as parents on if(nodes.depth = 0, null, nodes.under_id) = parents.node_id
