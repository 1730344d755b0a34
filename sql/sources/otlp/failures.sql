-- materialized
-- One row per failed span, with the error at the end of its path: down to the failed child that ended last, and so on.
-- A span has one such child at most, so paths never share a span. path_id is the node at the top of the path.
with recursive failed as materialized (
    select
        spans.node_id,
        spans.start_id,
        spans.depth,
        spans.span_id,
        spans.role,
        spans.ended_at,
        spans.error_type,
        spans.error_message,
        if(spans.http_status >= 400, spans.http_status, null) as http_status,
        case spans.role when 'tool' then spans.tool when 'agent' then spans.agent when 'model' then agents.name end
            as component,
        -- A server's own sending fails along with every request, and says nothing of why.
        if(spans.depth = 0 or regexp_matches(spans.name, '\bhttp (send|receive)$'), null, spans.parent_id) as parent_id
    from otlp.placed_spans as spans
    left join otlp.named_spans as agents on spans.agent_id = agents.node_id
    where spans.is_failed
),

last_children as materialized (
    select
        node_id,
        parent_id
    from failed
    where parent_id in (select parents.node_id from failed as parents)
    qualify row_number() over (partition by parent_id order by ended_at desc nulls last, span_id asc) = 1
),

paths (node_id, path_id) as (
    select
        node_id,
        node_id as path_id
    from failed
    anti join last_children using (node_id)
    union all
    select
        last_children.node_id,
        paths.path_id
    from paths
    inner join last_children on paths.node_id = last_children.parent_id
)

select
    failed.node_id,
    failed.start_id,
    failed.depth,
    failed.span_id,
    failed.role,
    failed.ended_at,
    paths.path_id,
    coalesce(
        first_value(failed.error_type ignore nulls) over upwards,
        'http.' || first_value(failed.http_status ignore nulls) over upwards
    ) as code,
    first_value(failed.error_message ignore nulls) over upwards as message,
    first_value(failed.component ignore nulls) over upwards as component
from failed
inner join paths on failed.node_id = paths.node_id
window upwards as (partition by paths.path_id order by failed.depth desc)
