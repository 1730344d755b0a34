with lines as (
    select * from old.model_calls
    union all by name
    select
        *,
        tool as model,
        'tool' as cost_source,
        0 as input_tokens,
        0 as output_tokens
    from old.tool_costs
)

select
    lines.*,
    lines.root_started_at as record_started_at,
    nodes.node,
    nodes.record_node
from lines
inner join upgraded.nodes as nodes using (application, tenant_id, root_execution_id)
where nodes.depth = 0
