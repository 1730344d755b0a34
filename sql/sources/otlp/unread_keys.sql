-- One row per service and scope with model calls whose usage was not read, the one with most calls first.
-- A model span that simply has no usage is not among them, since no setting would read more of it.
with calls as (
    select node_id from otlp.unread_calls
    union all
    select node_id from otlp.model_calls
    where is_counted and cost_source = 'unpriced' and input_tokens is null and output_tokens is null
)

select
    spans.service,
    spans.scope,
    count(*) as calls,
    list_sort(list_distinct(flatten(list(distinct string_split(nullif(spans.unread_keys, ''), ', '))))) as keys
from otlp.sent_spans as spans
semi join calls on spans.node_id = calls.node_id
where spans.unread_keys is not null and (spans.role is distinct from 'model' or spans.unread_keys != '')
group by spans.service, spans.scope
order by calls desc, spans.service asc, spans.scope asc
