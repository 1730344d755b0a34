-- materialized
-- One row per call, with the span that sent it: the parent of a receiver, one that a consumer links to, or one that
-- nobody answered. Its tool span is the nearest above, else the only one of the execution that encloses it in time.
with sendings as (
    select
        caller_span_id as node_id,
        start_id as receiver_id,
        false as is_linked,
        is_failed as is_receiver_failed,
        started_at,
        ended_at
    from otlp.starts
    where caller_span_id is not null
    union all by name
    select
        links.target_id as node_id,
        starts.start_id as receiver_id,
        true as is_linked,
        starts.is_failed as is_receiver_failed,
        starts.started_at,
        starts.ended_at
    from otlp.starts as starts
    inner join otlp.span_links as links on starts.start_id = links.node_id
    where links.is_other_service and starts.caller_span_id is null
    union all by name
    select
        *,
        false as is_linked
    from otlp.unanswered_calls
),

placed as (
    select
        sendings.*,
        places.start_id,
        places.tool_id as tool_above_id,
        places.agent_id,
        places.client_id,
        places.is_model or places.wrapper_id is not null as is_in_model_call
    from otlp.places as places
    inner join sendings on places.node_id = sendings.node_id
),

sent as materialized (
    select
        row_number() over () as call_id,
        placed.* exclude (started_at, ended_at) replace (nullif(placed.client_id, placed.node_id) as client_id),
        spans.span_id,
        coalesce(spans.http_method, spans.name) as name,
        spans.is_failed,
        spans.kind in ('client', 'producer') or placed.client_id is not null as is_client,
        -- Any other parent goes on for longer than the call, which the receiver then times better.
        is_client or coalesce(spans.role = 'tool', false) as is_timed,
        if(is_timed, spans.started_at, placed.started_at) as started_at,
        if(is_timed, spans.ended_at, placed.ended_at) as ended_at
    from otlp.sent_spans as spans
    inner join placed on spans.node_id = placed.node_id
),

clients as (
    select
        node_id,
        says_failed as is_failed
    from otlp.walk as walk
    semi join sent on walk.node_id = sent.client_id
),

timeline as (
    select
        start_id,
        started_at,
        coalesce(ended_at, started_at) as ended_at,
        null::bigint as tool_id,
        call_id
    from sent
    where tool_above_id is null
    union all
    select
        start_id,
        started_at,
        ended_at,
        node_id as tool_id,
        null::bigint as call_id
    from otlp.named_spans as tools
    semi join sent on tools.start_id = sent.start_id and sent.tool_above_id is null
    where is_tool
),

enclosed as (
    select
        call_id,
        ended_at,
        max(if(tool_id is null, null, ended_at), 2) over so_far as latest_ends,
        arg_max(tool_id, ended_at) over so_far as enclosing_id
    from timeline
    window so_far as (partition by start_id order by started_at asc, tool_id asc nulls last rows unbounded preceding)
    qualify call_id is not null and latest_ends[1] >= ended_at and coalesce(latest_ends[2] < ended_at, true)
)

select
    sent.* replace (
        coalesce(
            if(sent.receiver_id is null, sent.is_failed or clients.is_failed, clients.is_failed),
            sent.is_failed,
            sent.is_receiver_failed,
            false
        ) as is_failed
    ),
    coalesce(clients.is_failed, sent.is_failed) is null as is_silent,
    coalesce(sent.tool_above_id, enclosed.enclosing_id) as tool_id
from sent
left join clients on sent.client_id = clients.node_id
left join enclosed on sent.call_id = enclosed.call_id
