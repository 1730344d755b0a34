-- For each row of spans.sql, in its order, the columns that are made of the span's short attributes.
-- Only agents and the spans that start an execution need theirs. Which those are is not known until all files are
-- together, so here a span goes without only if it was sent together with its parent.
with sent_together as (
    select distinct hash(resource_node, trace_low, span_id) as id_hash from parents
),

numbered as (
    select
        *,
        row_number() over () as position
    from kept
),

spans as materialized (
    select
        kept.position,
        kept.node,
        kept.resource_node,
        kept.seems_a_model_call,
        kept.has_remote_parent or kept.kind = 'server' or sent_together.id_hash is null as may_start,
        may_start or kept.role is not distinct from 'agent' as is_described
    from numbered as kept
    left join sent_together on hash(kept.resource_node, kept.trace_low, kept.parent_span_id) = sent_together.id_hash
),

described as (
    select node from spans
    where is_described
),

of_spans as (
    select
        node,
        object_of(key, value) as attributes
    from kept_pairs
    semi join described using (node)
    group by node
),

of_resources as (
    select
        node,
        object_of(key, value) as attributes
    from resource_pairs
    group by node
),

asked as (
    select
        node,
        object_of(key, value) as attributes
    from asked_pairs
    group by node
),

unread as (
    select
        node,
        string_agg(key, ', ') as keys
    from unread_pairs
    where try_cast(value as double) > 0
    group by node
)

select
    of_spans.attributes,
    asked.attributes as asked_attributes,
    if(spans.may_start, of_resources.attributes, null) as resource_attributes,
    case
        when spans.seems_a_model_call then coalesce(unread.keys, '')
        when not spans.seems_a_model_call then unread.keys
    end as unread_keys
from spans
left join of_spans on spans.node = of_spans.node
left join of_resources on spans.resource_node = of_resources.node
left join asked on spans.node = asked.node
left join unread on spans.node = unread.node
order by spans.position
