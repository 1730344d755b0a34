-- materialized
-- One row per execution of a record that an export keeps, with its number there. The numbers run oldest
-- record first and depth first within it, so the same executions give the same tables however they were read.
with numbered as (
    select
        nodes.node_id,
        nodes.record_id,
        nodes.parent_id,
        row_number() over (
            order by
                nodes.record_started_at, nodes.record_execution_id, nodes.application, nodes.tenant_id, nodes.node_id
        ) as node
    from staging.nodes as nodes
    semi join database.executions as kept on nodes.record_id = kept.node_id
    semi join loaded.records as records on nodes.record_id = records.node_id
    where nodes.application in (select application from given.focus) or not exists (select 1 from given.focus)
)

select
    numbered.node_id,
    numbered.node,
    records.node as record_node,
    parents.node as parent_node
from numbered
inner join numbered as records on numbered.record_id = records.node_id
left join numbered as parents on numbered.parent_id = parents.node_id
