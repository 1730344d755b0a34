-- materialized
-- One row per root execution, with its request and its figures. This is the main table of executions, and it is
-- computed shard by shard. Own spend leaves out what other records count too, so summing it counts no dollar twice.
-- A request is the root of a tree, or an execution that is in none, and `entry` is its workflow.
-- An execution is active while it waits for no person.
with called as (
    select
        places.node_id,
        places.root_id,
        roots.application,
        roots.workflow
    from staging.branches as roots
    inner join staging.tree_places as places on roots.node_id = places.root_id
    where places.depth > 0
),

waits as (
    -- Children may wait side by side, so a pause counts only from where the earlier ones end.
    select
        record_id,
        epoch_ms(ended_at) - greatest(
            epoch_ms(started_at),
            max(epoch_ms(ended_at)) over (
                partition by record_id order by started_at, ended_at rows between unbounded preceding and 1 preceding
            )
        ) as ms
    from flat.pauses
    where ended_at > started_at
),

paused as (
    select
        record_id,
        sum(greatest(ms, 0))::bigint as ms
    from waits
    group by record_id
)

select
    executions.node_id,
    executions.application,
    executions.application_version,
    executions.config_hash,
    executions.tenant_id,
    executions.thread_id,
    executions.user_id,
    executions.execution_id,
    -- Half of all executions have a rarity of 1 or more, a quarter of 2 or more, and so on. Samples are drawn by it.
    least(20, floor(64 - log2(hash(executions.execution_id, executions.application)::double + 1)))::int as rarity,
    executions.workflow,
    executions.status,
    executions.started_at,
    make_timestamp(epoch_us(executions.started_at))::date as day,
    executions.duration_ms,
    greatest(executions.duration_ms - coalesce(paused.ms, 0), 0) as active_ms,
    executions.origin_application,
    executions.model_calls,
    executions.input_tokens,
    executions.output_tokens,
    executions.cache_read_tokens,
    coalesce(passed.passed_on_usd, 0) as passed_on_usd,
    executions.spend_usd - coalesce(passed.passed_on_usd, 0) as own_spend_usd,
    coalesce(passed.unpriced_calls, 0) as unpriced_calls,
    coalesce(called.root_id, executions.node_id) as request_id,
    called.root_id is null as is_request,
    coalesce(called.application, executions.application) as entry_application,
    coalesce(called.workflow, executions.workflow) as entry
from staging.executions as executions
left join staging.passed_on as passed on executions.node_id = passed.record_id
left join paused on executions.node_id = paused.record_id
left join called on executions.node_id = called.node_id
