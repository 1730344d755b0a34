-- For each row of spans.sql, in its order, the columns that are made of the span's short attributes.
-- Only agents and the spans that start an execution need theirs. Which those are is not known until all files are
-- together, so here a span goes without only if it was sent together with its parent.
with sent_together as (
    select distinct hash(resource_node, trace_low, span_id) as id_hash from parents
),

spans as materialized (
    select
        kept.node,
        kept.resource_node,
        kept.seems_a_model_call,
        kept.has_remote_parent or kept.kind = 'server' or sent_together.id_hash is null as may_start,
        may_start or kept.role is not distinct from 'agent' as is_described
    from kept
    left join sent_together on hash(kept.resource_node, kept.trace_low, kept.parent_span_id) = sent_together.id_hash
),

of_spans as (
    select
        span_pairs.node,
        string_agg(member_of(key, value), ',') filter (where is_kept and spans.is_described) as attributes,
        string_agg(member_of(key, value), ',') filter (where is_asked_for) as asked_attributes,
        array_to_string(list_sort(list(key) filter (where is_unread and try_cast(value as double) > 0)), ', ')
            as unread_keys
    from span_pairs
    inner join spans on span_pairs.node = spans.node
    where (is_kept and spans.is_described) or is_asked_for or (is_unread and spans.seems_a_model_call is not null)
    group by span_pairs.node
),

of_resources as (
    select
        node,
        string_agg(member_of(key, value), ',') as attributes
    from resource_pairs
    where is_kept
    group by node
)

select
    '{' || of_spans.attributes || '}' as attributes,
    '{' || of_spans.asked_attributes || '}' as asked_attributes,
    if(spans.may_start, '{' || of_resources.attributes || '}', null) as resource_attributes,
    case
        when spans.seems_a_model_call then coalesce(of_spans.unread_keys, '')
        when not spans.seems_a_model_call then of_spans.unread_keys
    end as unread_keys
from spans
left join of_spans on spans.node = of_spans.node
left join of_resources on spans.resource_node = of_resources.node
order by spans.node
