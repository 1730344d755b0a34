-- materialized
-- One row per execution that was called, with the span that called it and that call's tool span, if it has one:
-- the nearest above, else the only one of the execution that encloses it in time.
with calling as materialized (
    select
        receivers.start_id as receiver_id,
        spans.node_id,
        spans.start_id,
        spans.tool_id,
        spans.agent_id,
        spans.is_failed,
        -- Any other parent goes on for longer than the call, which the receiver then times better.
        spans.kind in ('client', 'producer') or coalesce(spans.role = 'tool', false) as is_timed,
        if(is_timed, spans.started_at, receivers.started_at) as started_at,
        if(is_timed, spans.ended_at, receivers.ended_at) as ended_at
    from otlp.placed_spans as spans
    inner join otlp.starts as receivers on spans.node_id = receivers.caller_span_id
),

timeline as (
    select
        start_id,
        started_at,
        coalesce(ended_at, started_at) as ended_at,
        null::bigint as tool_id,
        receiver_id
    from calling
    where tool_id is null
    union all
    select
        start_id,
        started_at,
        ended_at,
        node_id as tool_id,
        null::bigint as receiver_id
    from otlp.named_spans as tools
    semi join calling on tools.start_id = calling.start_id and calling.tool_id is null
    where is_tool
),

enclosed as (
    select
        receiver_id,
        ended_at,
        max(if(tool_id is null, null, ended_at), 2) over so_far as latest_ends,
        arg_max(tool_id, ended_at) over so_far as enclosing_id
    from timeline
    window so_far as (partition by start_id order by started_at asc, tool_id asc nulls last rows unbounded preceding)
    qualify receiver_id is not null and latest_ends[1] >= ended_at and coalesce(latest_ends[2] < ended_at, true)
)

select calling.* exclude (is_timed) replace (coalesce(calling.tool_id, enclosed.enclosing_id) as tool_id)
from calling
left join enclosed on calling.receiver_id = enclosed.receiver_id
