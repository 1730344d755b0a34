-- materialized
-- One row per failed execution, with the error at the end of its path, and the one call to blame, if there is any.
-- Where that is a dependency, or there is none, the innermost tool on the path is to blame.
with errors as materialized (
    select
        failures.start_id,
        failures.path_id,
        failures.depth,
        coalesce(failures.code, 'http.' || starts.http_status, 'unknown') as code,
        failures.message,
        failures.component
    from otlp.starts as starts
    inner join otlp.failed_tops as tops on starts.start_id = tops.start_id
    inner join otlp.failures as failures on tops.node_id = failures.node_id
),

on_paths as materialized (
    select failures.*
    from otlp.failures as failures
    semi join errors on failures.path_id = errors.path_id and failures.depth >= errors.depth
),

blamed_calls as (
    select
        calls.start_id,
        calls.call_id,
        calls.dependency
    from otlp.call_spans as calls
    left join on_paths as sender on calls.node_id = sender.node_id
    left join on_paths as client on calls.client_id = client.node_id
    left join on_paths as tool on calls.tool_id = tool.node_id
    left join otlp.failures as own on calls.node_id = own.node_id
    left join otlp.starts as receivers on calls.receiver_id = receivers.start_id
    where
        calls.is_failed and not calls.is_linked and case
            -- A span that does more than call may have failed for any reason.
            when sender.node_id is not null
                then calls.is_client or (sender.is_last and (calls.is_timed or calls.is_receiver_failed))
            else own.is_handled is not true and (client.node_id is not null or tool.is_last)
        end
    qualify row_number() over (
        partition by calls.start_id
        order by
            sender.depth desc nulls last, calls.is_receiver_failed is true desc, calls.ended_at desc nulls last,
            calls.span_id asc, receivers.started_at desc, receivers.span_id asc
    ) = 1
),

blamed_tools as (
    select
        on_paths.start_id,
        arg_max(on_paths.node_id, on_paths.depth) as tool_id
    from otlp.named_spans as tools
    inner join on_paths on tools.node_id = on_paths.node_id
    where tools.is_tool and tools.is_failed
    group by on_paths.start_id
)

select
    errors.* exclude (path_id, depth),
    blamed_calls.dependency,
    if(blamed_calls.dependency is null, blamed_calls.call_id, null) as blamed_call_id,
    if(blamed_call_id is null, blamed_tools.tool_id, null) as blamed_tool_id
from errors
left join blamed_calls on errors.start_id = blamed_calls.start_id
left join blamed_tools on errors.start_id = blamed_tools.start_id
