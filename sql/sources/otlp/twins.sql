-- materialized
-- One row per two reports of one call: node_id is that which gives way to call_id, and may be a gateway's.
with pairs as materialized (
    select * from otlp.twin_pairs
),

-- A report has one twin on each other side, and a response id says more than the token counts.
taken as materialized (
    select
        is_gateway,
        unnest([call_id, node_id]) as node_id,
        unnest([side_hash, call_side_hash]) as other_side_hash
    from pairs
    where is_by_id
),

repeated_ids as (
    select hash(start_id, scope_hash, response_hash) as id_hash
    from otlp.reports
    where response_hash is not null
    group by id_hash
    having count(*) > 1
)

select
    pairs.call_id,
    pairs.node_id,
    pairs.is_gateway
from pairs
anti join taken
    on
        not pairs.is_by_id and pairs.is_gateway = taken.is_gateway
        and pairs.call_id = taken.node_id and pairs.side_hash = taken.other_side_hash
anti join taken as also_taken
    on
        not pairs.is_by_id and pairs.is_gateway = also_taken.is_gateway
        and pairs.node_id = also_taken.node_id and pairs.call_side_hash = also_taken.other_side_hash
union
select
    call_id,
    node_id,
    true as is_gateway
from otlp.gateway_reports
where repeats_call and is_likeliest
union
-- One scope may report a call twice, which only the response id can show.
select
    lag(node_id) over same_id as call_id,
    node_id,
    false as is_gateway
from otlp.innermost as reports
semi join repeated_ids on hash(reports.start_id, reports.scope_hash, reports.response_hash) = repeated_ids.id_hash
window same_id as (partition by start_id, scope_hash, response_hash order by started_at, span_id)
qualify lag(ended_at) over same_id > started_at
