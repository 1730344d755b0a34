-- materialized
-- One row per node of the chosen lines, with its place in the one part that they are stored as. Adding `shift` to the
-- id of any node of its line gives that node's new number. The numbers ascend in the order in which lines were taken.
with below as (
    select
        record_id,
        min(node_id) as first_id,
        max(node_id) as last_id
    from loaded.children
    group by record_id
),

measured as (
    select
        lines.*,
        least(lines.node_id, below.first_id) as first_id,
        greatest(lines.node_id, below.last_id) + 1 - least(lines.node_id, below.first_id) as width
    from shards.chosen_lines as lines
    left join below on lines.node_id = below.record_id
),

placed as materialized (
    select
        node_id,
        line,
        (sum(width) over in_order)::bigint - width - first_id as shift,
        dense_rank() over (order by file_number) - 1 as piece
    from measured
    window in_order as (order by file_number, line, node_id rows unbounded preceding)
)

select * from placed
union all
select placed.* replace (children.node_id as node_id)
from loaded.children as children
inner join placed on children.record_id = placed.node_id
