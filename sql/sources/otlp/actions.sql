-- materialized
-- One row per call of a tool, together with its first call to an application, and one per further such call.
with calls as (
    select
        *,
        tool_id is not null
        and row_number() over (partition by tool_id order by started_at, idempotency_key) = 1 as is_first
    from otlp.calls
    where not is_in_record
),

own_tools as (
    select tools.*
    from otlp.named_spans as tools
    anti join otlp.recorded_runs as recorded on tools.start_id = recorded.start_id
    where tools.is_tool
),

together as (
    select
        coalesce(tools.start_id, calls.start_id) as start_id,
        tools.span_id,
        coalesce(tools.node_id, calls.tool_id) as tool_id,
        calls.node_id as sender_id,
        calls.call_id,
        tools.node_id is not null as is_tool,
        coalesce(tools.name, calls.tool) as tool,
        coalesce(tools.started_at, calls.started_at) as started_at,
        if(tools.node_id is null, calls.ended_at, tools.ended_at) as ended_at,
        epoch_ms(calls.ended_at) - epoch_ms(calls.started_at) as call_duration_ms,
        coalesce(calls.is_failed, tools.is_failed, false) as is_failed,
        coalesce(tools.is_failed, false) as is_tool_failed,
        calls.idempotency_key
    from own_tools as tools
    full outer join calls on tools.node_id = if(calls.is_first, calls.tool_id, null)
)

select
    together.* exclude (span_id, tool_id, sender_id, idempotency_key),
    row_number() over (
        partition by together.start_id order by together.started_at, together.span_id, together.idempotency_key
    ) as position,
    coalesce(
        if(
            together.call_id is null, together.tool_id = errors.blamed_tool_id, together.call_id = errors.blamed_call_id
        ),
        false
    ) as is_to_blame,
    case
        when is_to_blame then errors.code
        when together.is_failed or together.is_tool_failed then coalesce(of_call.code, of_tool.code)
    end as error_code,
    if(is_to_blame, errors.message, coalesce(of_call.message, of_tool.message)) as error_message
from together
left join otlp.failures as of_call on together.sender_id = of_call.node_id
left join otlp.failures as of_tool on together.tool_id = of_tool.node_id
left join otlp.execution_errors as errors on together.start_id = errors.start_id
