-- materialized
-- One row per call from a run that has a record, with that record's own row for it: of the same tool, begun nearest.
-- Empty unless: from otlp.recorded_runs
-- Columns: call_id bigint, execution_id varchar, idempotency_key varchar
with calls as materialized (
    select
        calls.call_id,
        recorded.record_id,
        recorded.execution_id,
        tools.name as tool,
        tools.started_at
    from otlp.named_spans as tools
    inner join otlp.call_spans as calls on tools.node_id = calls.tool_id
    inner join otlp.recorded_runs as recorded on calls.start_id = recorded.start_id
    where not calls.is_linked
),

tool_calls as materialized (
    select
        record_id,
        node_id,
        tool,
        idempotency_key,
        coalesce(started_at, record_started_at) as started_at
    from loaded.tool_calls
    where record_id in (select calls.record_id from calls)
),

nearest as (
    select
        calls.call_id,
        calls.execution_id,
        case
            when later.node_id is null or calls.started_at - earlier.started_at <= later.started_at - calls.started_at
                then earlier
            else later
        end as tool_call
    from calls
    asof left join tool_calls as earlier
        on calls.record_id = earlier.record_id and calls.tool = earlier.tool and calls.started_at >= earlier.started_at
    asof left join tool_calls as later
        on calls.record_id = later.record_id and calls.tool = later.tool and calls.started_at < later.started_at
)

select
    nearest.call_id,
    coalesce(children.execution_id, nearest.execution_id) as execution_id,
    nearest.tool_call.idempotency_key
from loaded.children as children
right join nearest on children.node_id = nearest.tool_call.node_id
where nearest.tool_call.node_id is not null
