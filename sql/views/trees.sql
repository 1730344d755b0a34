-- One row per execution tree that reaches more than one application, or whose root was called by an execution that is
-- not in the inputs. Oldest first. Its spend_usd is the root's own, which may hold what the others in the tree spent:
-- never add theirs to it. `requests` has the totals of the whole tree.
-- key: tree_id
--   tree_id
--   application varchar: The root's application.
--   tenant_id varchar: The root's tenant.
--   root_execution_id varchar: The execution at the top of the tree. With application and tenant_id, it joins to
--       `executions`.
--   workflow varchar: The root's workflow.
--   status varchar: The root's status.
--   started_at timestamptz: When the root started.
--   duration_ms bigint: How long the root ran. Null while it is paused.
--   spend_usd decimal(38, 12): The root's spend.
--   applications varchar[]: Those of its executions depth first, then those of its stubs, each once.
--   executions bigint: Its rows in `tree_executions`.
--   failed_executions bigint: Those with the status failed.
--   stubs bigint: Its rows in `tree_stubs`.
--   has_failure boolean: Whether an execution in it failed, or a call between applications did.
--   origin_application varchar: The application that called the root, or null.
--   origin_execution_id varchar: The execution there that did, or null.
select
    trees.*,
    trees.execution_id as root_execution_id,
    reached.applications
from marts.named_trees as trees
inner join marts.tree_applications as reached on trees.root_id = reached.root_id
order by trees.started_at, trees.execution_id, trees.application, trees.tenant_id
