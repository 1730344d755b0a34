-- The model calls in the window whose usage was not read, counted by service, scope and the keys that may hold it.
-- A model span that simply has no usage is not among them, since no setting would read more of it.
-- Empty unless: from otlp.contents where has_unread_keys
-- Columns: service varchar, scope varchar, unread_keys varchar, calls bigint
with calls as (
    select node_id from otlp.unread_calls
    union all
    select node_id from otlp.model_calls
    where is_counted and cost_source = 'unpriced' and input_tokens is null and output_tokens is null
)

select
    spans.service,
    spans.scope,
    spans.unread_keys,
    count(*) as calls
from otlp.spans_in_window as spans
semi join calls on spans.node_id = calls.node_id
where spans.unread_keys is not null and (spans.role is distinct from 'model' or spans.unread_keys != '')
group by all
