-- The rows of flat.sendings: the times of calls that flat.tool_calls does not have.
-- One kind is a call to a dependency. The other is a call to an application from a span that does not say that it is a
-- client, but has nothing below it except the receiver, and so lasts as long as the call does.
with untimed as materialized (
    select
        node_id,
        call_id
    from otlp.call_spans
    where not is_timed and not is_linked and receiver_id is not null and node_id != start_id
),

only_callers as (
    select parent_id as node_id
    from otlp.places as places
    semi join untimed on places.parent_id = untimed.node_id
    group by parent_id
    having count(*) = 1
),

timed as (
    select
        untimed.call_id,
        spans.started_at,
        spans.ended_at
    from otlp.sent_spans as spans
    inner join untimed on spans.node_id = untimed.node_id
    semi join only_callers on spans.node_id = only_callers.node_id
    where spans.role is null
)

select
    actions.start_id as record_id,
    actions.position,
    timed.started_at,
    timed.ended_at
from otlp.actions as actions
inner join timed on actions.call_id = timed.call_id
where not actions.is_tool
union all by name
select
    start_id as record_id,
    dependency,
    started_at,
    ended_at
from otlp.call_spans
where dependency is not null
