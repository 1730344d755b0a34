-- One row per call in one of `trees` whose receiver is not in the tree.
-- key: tree_id, parent_position, tool_call_position, application, execution_id
--   tree_id
--   parent_position bigint: The position in `tree_executions` of the execution that called.
--   parent_application varchar: That execution's application.
--   parent_execution_id varchar: That execution.
--   tool_call_position bigint: The call's position in `tool_calls`.
--   tool varchar: The tool.
--   idempotency_key varchar: The call's key.
--   application varchar: The application that was called.
--   execution_id varchar: The execution there. Empty for a call that nobody answered.
--   reason varchar: Why it is missing: not exported, refused, outside the window, cycle, no answer, or queued.
select
    trees.tree_id,
    stubs.tree_order + 1 as parent_position,
    stubs.caller_application as parent_application,
    stubs.caller_execution_id as parent_execution_id,
    stubs.position as tool_call_position,
    stubs.tool,
    stubs.idempotency_key,
    stubs.application,
    stubs.execution_id,
    stubs.reason
from marts.tree_stubs as stubs
inner join marts.named_trees as trees on stubs.root_id = trees.root_id
