-- materialized
-- One row per tool span, together with its first call to another execution, and one per further call.
with calls as (
    select
        *,
        tool_id is not null
        and row_number() over (partition by tool_id order by started_at, receiver_execution_id) = 1 as is_first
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
        calls.node_id as call_id,
        calls.receiver_id,
        tools.node_id is not null as is_tool,
        coalesce(tools.name, calls.tool) as tool,
        coalesce(tools.started_at, calls.started_at) as started_at,
        if(tools.node_id is null, calls.ended_at, tools.ended_at) as ended_at,
        epoch_ms(calls.ended_at) - epoch_ms(calls.started_at) as call_duration_ms,
        coalesce(calls.is_failed, tools.is_failed, false) as is_failed,
        coalesce(tools.is_failed, false) as is_tool_failed,
        calls.receiver_execution_id
    from own_tools as tools
    full outer join calls on tools.node_id = if(calls.is_first, calls.tool_id, null)
)

select
    together.* exclude (span_id, tool_id, call_id, receiver_execution_id),
    row_number() over (
        partition by together.start_id order by together.started_at, together.span_id, together.receiver_execution_id
    ) as position,
    coalesce(
        together.is_failed and (
            (of_call.path_id = errors.path_id and of_call.depth >= errors.depth)
            or (of_tool.path_id = errors.path_id and of_tool.depth >= errors.depth)
        ),
        false
    ) as is_to_blame,
    if(together.is_failed or together.is_tool_failed, coalesce(of_call.code, of_tool.code), null) as error_code,
    coalesce(of_call.message, of_tool.message) as error_message
from together
left join otlp.failures as of_call on together.call_id = of_call.node_id
left join otlp.failures as of_tool on together.tool_id = of_tool.node_id
left join otlp.execution_errors as errors on together.start_id = errors.start_id
