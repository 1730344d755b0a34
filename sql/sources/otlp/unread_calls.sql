-- materialized
-- One row per span that seems to be a model call whose usage was not read, and that no report of a call accounts for:
-- none overlaps it in its execution, and none is above or below it.
-- Empty unless: from otlp.contents where has_unread_keys
-- Columns: node_id bigint, span_id bigint, started_at timestamptz, ended_at timestamptz, agent varchar, model varchar,
--   provider varchar, start_id bigint, agent_id bigint
with recursive unread as (
    select
        node_id,
        trace_low,
        span_id,
        started_at,
        coalesce(ended_at, started_at) as ended_at,
        agent,
        model,
        provider
    from otlp.sent_spans
    where unread_keys is not null and role is distinct from 'model' and is_failed is not true
),

suspects as materialized (
    select
        unread.*,
        places.start_id,
        coalesce(places.agent_id, places.start_id) as agent_id
    from otlp.places as places
    inner join unread on places.node_id = unread.node_id
),

nearby as (
    select
        start_id,
        started_at,
        max(ended_at) over (partition by start_id order by started_at) as last_ended_at
    from otlp.reports
    semi join suspects using (start_id)
),

alone as materialized (
    select suspects.*
    from suspects
    asof left join nearby on suspects.start_id = nearby.start_id and suspects.ended_at > nearby.started_at
    where coalesce(nearby.last_ended_at <= suspects.started_at, true)
),

in_traces as materialized (
    select
        node_id,
        parent_id
    from otlp.places
    where node_id in (select spans.node_id from otlp.sent_spans as spans semi join alone using (trace_low))
),

reported as materialized (
    select node_id
    from otlp.reports
    semi join in_traces using (node_id)
),

above (node_id) as (
    select node_id from reported
    union
    select in_traces.parent_id
    from above
    inner join in_traces on above.node_id = in_traces.node_id
),

below (node_id) as (
    select node_id from reported
    union
    select in_traces.node_id
    from below
    inner join in_traces on below.node_id = in_traces.parent_id
)

select * exclude (trace_low)
from alone
anti join above using (node_id)
anti join below using (node_id)
