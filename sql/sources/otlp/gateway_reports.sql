-- materialized
-- One row per model call of what may be a gateway. call_id is the caller's own report that it is below, if any.
-- Empty unless: from otlp.gateways
-- Columns: node_id bigint, call_id bigint, repeats_call boolean, is_likeliest boolean
with served as materialized (
    select reports.*
    from otlp.innermost as reports
    semi join otlp.gateways as gateways on reports.start_id = gateways.gateway_id
    where reports.is_model and reports.tool_id = 0 and (reports.stated_counts_hash is not null or not reports.is_failed)
),

asked as (
    select reports.*
    from otlp.innermost as reports
    semi join served on reports.node_id = served.caller_model_id
)

select
    served.node_id,
    asked.node_id as call_id,
    coalesce(
        served.response_hash = asked.response_hash or served.output_tokens = asked.output_tokens
        or (asked.node_id is not null and asked.stated_counts_hash is null),
        false
    ) as repeats_call,
    -- Of several below one call, the one with its response id is its own, and else the last.
    row_number() over (
        partition by asked.node_id, served.scope_hash
        order by
            repeats_call desc, (served.response_hash = asked.response_hash) is true desc, served.ended_at desc,
            served.span_id asc
    ) = 1 as is_likeliest
from served
left join asked on served.caller_model_id = asked.node_id
