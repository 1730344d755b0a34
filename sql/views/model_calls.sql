-- One row per model call. A call that failed with no usage has no row. Each call is here once, so cost_usd can be
-- summed over any rows, across applications too. It is already in `executions`.spend_usd and `steps`.spend_usd: never
-- add it to those. An AGBoss record's rows come from its `spend.trace`, its children's calls included.
-- key: application, tenant_id, root_execution_id, position
--   application
--   application_version
--   tenant_id
--   root_execution_id
--   workflow varchar: The root execution's workflow, even if a child made the call.
--   position bigint: Its place in the root's `spend.trace`, from 1. `model_calls` and `tool_costs` share the numbering.
--   root_started_at
--   day
--   caller varchar: What made the call, as the trace names it.
--   model varchar: The model's name.
--   provider varchar: Its provider, or null.
--   category varchar: The category that the trace gives, or null.
--   cost_source varchar: Where the price came from, or null. Calls that are unpriced or unknown cost 0.
--   input_tokens bigint: Input tokens.
--   output_tokens bigint: Output tokens.
--   cache_read_tokens
--   cost_usd decimal(38, 12): What the call cost. It is 0 where cost_source is `unpriced`, which does not mean free.
--   duration_ms bigint: How long it took, where traces tell of it. Null for the line of a record.
select *
from marts.trace_lines
where cost_source is distinct from 'tool'
