-- materialized
-- The calls of tools, one row each, and the calls of models that records tell of, summed by application and model.
-- A record does not say how long a model call took, or that one failed. Spans do: see otlp.dependency_calls.
-- Calls that a tool carried to another application belong to that edge, and are only counted, as `carried_calls`.
with carried as (
    select
        node_id,
        position
    from staging.outgoing
    where not is_internal
),

tool_calls as not materialized (
    select
        calls.record_id,
        calls.application,
        calls.tool as name,
        carried.node_id is not null as is_carried,
        coalesce(calls.tool_status = 'failed', calls.is_failed) as is_failed,
        epoch_ms(calls.ended_at) - epoch_ms(calls.started_at) as duration_ms
    from staging.tool_calls as calls
    left join carried on calls.node_id = carried.node_id and calls.position = carried.position
    where calls.is_tool is not false and calls.is_model_call is not true and calls.tool is not null
),

traced as (
    select node_id as record_id
    from staging.executions
    where needs_no_snapshot
),

usages as (
    select
        usage,
        count(*) as executions
    from facts.usages
    anti join traced using (record_id)
    group by usage
),

uses as (
    select
        contents.application,
        usages.executions,
        unnest(contents.uses) as used
    from facts.usage_contents as contents
    inner join usages on contents.usage = usages.usage
)

select  -- noqa: AM07
    tool_calls.application,
    'tool' as kind,
    tool_calls.name,
    null::varchar as tool,
    1::bigint as calls,
    0::bigint as carried_calls,
    tool_calls.is_failed,
    if(tool_calls.duration_ms >= 0, tool_calls.duration_ms, null) as duration_ms,
    measures.workflow,
    measures.started_ms,
    measures.conversation,
    measures.request
from tool_calls
inner join facts.measures as measures on tool_calls.record_id = measures.node_id
where not tool_calls.is_carried
union all by name
select
    application,
    'tool' as kind,
    name,
    0::bigint as calls,
    count(*) as carried_calls
from tool_calls
where is_carried
group by all
union all by name
select
    application,
    'model' as kind,
    used['value'] as name,
    sum(executions * used['times'])::bigint as calls,
    0::bigint as carried_calls
from uses
where used['kind'] = 'model'
group by all
