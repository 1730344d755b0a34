-- materialized
-- One row per span that failed, or that says nothing of a call whose receiver failed, with whether that was handled.
with silent_calls as (
    select node_id
    from otlp.call_spans
    where is_silent and is_failed and not is_linked
),

failed_ids as materialized (
    select node_id from otlp.walk
    where says_failed
    union
    select node_id from silent_calls
),

troubled as (
    select places.start_id
    from otlp.places as places
    semi join failed_ids on places.node_id = failed_ids.node_id
),

-- Only the executions with a failure are looked at, and they are few.
nearby as (
    select *
    from otlp.places
    semi join troubled using (start_id)
),

described as materialized (
    select
        spans.*,
        nearby.* exclude (node_id),
        hash(name, coalesce(peer_service, peer_target, peer_host), tool, coalesce(requested_model, model)) as subject
    from otlp.sent_spans as spans
    inner join nearby on spans.node_id = nearby.node_id
),

failed as materialized (
    select
        spans.node_id,
        spans.start_id,
        spans.parent_id,
        spans.depth,
        spans.span_id,
        spans.subject,
        coalesce(spans.ended_at, spans.started_at) as ended_at,
        spans.error_type,
        spans.error_message,
        coalesce(if(spans.http_status >= 400, 'http.' || spans.http_status, null), spans.rpc_code) as status_code,
        case spans.role when 'tool' then spans.tool when 'agent' then spans.agent when 'model' then agents.name end
            as component,
        -- A server's own sending fails along with every request, and says nothing of why.
        if(regexp_matches(spans.name, '\bhttp (send|receive)$'), null, spans.failed_above_id) as above_id
    from described as spans
    semi join failed_ids on spans.node_id = failed_ids.node_id
    left join otlp.named_spans as agents on spans.agent_id = agents.node_id
),

successes as materialized (
    select
        start_id,
        parent_id,
        subject,
        is_model,
        started_at
    from described
    anti join failed using (node_id)
    where depth > 0
),

last_tries as (
    select
        parent_id,
        subject,
        max(started_at) as started_at
    from successes
    semi join failed using (parent_id, subject)
    group by parent_id, subject
),

model_successes as (
    select * from successes
    where is_model
)

select
    failed.* exclude (parent_id, subject),
    coalesce(
        last_tries.started_at >= failed.ended_at
        or (above.error_type is not null and above.error_type is distinct from failed.error_type and (
            next_model.started_at < above.ended_at or failed.status_code = 'http.404'
        ))
        or (above.error_type is null and failed.parent_id != above.node_id and next_model.started_at < above.ended_at),
        false
    ) as is_handled
from failed
left join failed as above on failed.above_id = above.node_id
left join
    last_tries
    on failed.depth > 0 and failed.parent_id = last_tries.parent_id and failed.subject = last_tries.subject
asof left join model_successes as next_model
    on failed.start_id = next_model.start_id and failed.ended_at <= next_model.started_at
