-- materialized
-- One row per innermost report that takes what it lacks from its wrappers, the nearest first.
-- A wrapper around several answers with usage is their sum, and gives nothing. One around attempts gives to the last.
with recursive heirs as materialized (
    select
        node_id,
        wrapper_id
    from otlp.reports
    where wrapper_id is not null
    qualify
        count_if(leads_to_usage and not is_failed) over (partition by wrapper_id) <= 1
        and row_number() over (
            partition by wrapper_id order by leads_to_usage desc, is_failed asc, ended_at desc, span_id asc
        ) = 1
),

layers (call_id, node_id, layer) as (
    select
        heirs.node_id as call_id,
        heirs.node_id,
        0 as layer
    from heirs
    anti join otlp.reports as below on heirs.node_id = below.wrapper_id
    union all
    select
        layers.call_id,
        heirs.wrapper_id as node_id,
        layers.layer + 1 as layer
    from layers
    inner join heirs on layers.node_id = heirs.node_id
)

-- arg_min passes over nulls.
select arg_min(columns(reports.*), layers.layer)
from otlp.reports as reports
inner join layers on reports.node_id = layers.node_id
group by layers.call_id
