-- materialized
-- One row per call of a model, database, queue or host, in the columns of facts.dependency_calls. `tool` is the tool
-- that made it. A model goes by the name that was asked for, since a call that failed has no other.
with peer_calls as (
    select
        calls.start_id,
        coalesce(peers.peer_kind, 'host') as kind,
        calls.dependency as name,
        tools.name as tool,
        calls.is_failed,
        epoch_ms(calls.ended_at) - epoch_ms(calls.started_at) as duration_ms
    from otlp.call_spans as calls
    inner join otlp.unanswered_spans as peers on calls.node_id = peers.node_id
    left join otlp.named_spans as tools on calls.tool_id = tools.node_id
    where calls.dependency is not null
),

model_calls as (
    select
        start_id,
        'model' as kind,
        coalesce(requested_model, model, provider) as name,
        null::varchar as tool,
        coalesce(is_failed, false) as is_failed,
        epoch_ms(ended_at) - epoch_ms(started_at) as duration_ms
    from otlp.counted_calls
),

calls as (
    select * from peer_calls
    union all
    select * from model_calls
)

-- A run that has a record is known by the record's node, so its spans match no execution here.
select
    measures.application,
    calls.kind,
    coalesce(calls.name, 'unknown') as name,
    calls.tool,
    1::bigint as calls,
    0::bigint as carried_calls,
    calls.is_failed,
    if(calls.duration_ms >= 0, calls.duration_ms, null) as duration_ms,
    measures.workflow,
    measures.started_ms,
    measures.conversation,
    measures.request
from calls
inner join facts.measures as measures on calls.start_id = measures.node_id
