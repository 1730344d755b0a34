-- One row per request: a root execution that no execution in the inputs called, with everything under it. Its spend_usd
-- counts no dollar twice, so it adds up over any rows to what they cost. The four times split its duration along its
-- critical path, and are null without a duration.
-- key: application, tenant_id, execution_id
--   application varchar: The application at which it came in.
--   entry
--   tenant_id
--   execution_id varchar: The execution at its top. With application and tenant_id, it joins to `executions`.
--   status
--   started_at timestamptz: When it started.
--   day
--   duration_ms
--   applications varchar[]: Those that it reached, as in `trees`.
--   executions bigint: Its root executions, which are its rows in `own_spend`.
--   spend_usd decimal(38, 12): The own spend of those executions.
--   unpriced_calls
--   cause_application
--   cause_code
--   cause_workflow
--   cause_component
--   cause_execution_id
--   cause_message
--   model_ms bigint: The time in steps that called a model, less their tool calls.
--   tool_ms bigint: The time in tool calls, less that of their receivers.
--   paused_ms bigint: The time spent waiting for a person.
--   other_ms bigint: The rest: other steps, and the time between steps.
--   slowest_application varchar: The application that took most of the duration.
--   slowest_application_ms bigint: How much it took.
--   origin_application varchar: The application that called it, though that execution is not in the inputs. Null for a
--       request from outside the mesh.
--   model_calls bigint: The model calls of all its executions. Null if none of them says, as are the tokens.
--   input_tokens bigint: The input tokens of all its executions.
--   output_tokens bigint: Their output tokens.
--   cache_read_tokens bigint: The tokens that they read from the provider's cache.
--   thread_id varchar: The conversation of the execution at its top, or null.
--   user_id varchar: Its user, where traces name one, or null.
--   cause_dependency
select
    roots.application,
    roots.workflow as entry,
    roots.tenant_id,
    roots.execution_id,
    roots.status,
    roots.started_at,
    make_timestamp(epoch_us(roots.started_at))::date as day,
    roots.duration_ms,
    roots.origin_application,
    roots.thread_id,
    roots.user_id,
    coalesce(reached.applications, [roots.application]) as applications,
    totals.* exclude (request_id),
    failures.cause_application,
    failures.cause_code,
    failures.cause_workflow,
    failures.cause_component,
    failures.cause_execution_id,
    failures.cause_message,
    failures.cause_dependency,
    times.* exclude (request_id)
from staging.executions as roots
inner join marts.request_totals as totals on roots.node_id = totals.request_id
left join marts.request_times as times on roots.node_id = times.request_id
left join marts.tree_applications as reached on roots.node_id = reached.root_id
left join marts.failures as failures on roots.node_id = failures.node_id
