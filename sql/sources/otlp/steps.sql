-- The rows of flat.steps: one per model call. Without both its input and its answer, the radar cannot judge it.
select
    owners.* exclude (start_id, is_recorded),
    calls.position,
    calls.started_at,
    calls.ended_at,
    coalesce(calls.agent, owners.workflow) as component,
    'agent' as kind,
    if(calls.is_failed or calls.decision is not null, lower(lpad(hex(calls.input_hash), 16, '0')), null) as input_hash,
    if(calls.is_failed, null, calls.decision) as decision,
    calls.cost_usd as spend_usd,
    calls.is_counted::bigint as model_calls,
    calls.input_tokens,
    calls.output_tokens,
    calls.cache_read_tokens,
    if(calls.is_failed, coalesce(failures.code, 'unknown'), null) as error_code
from otlp.model_calls as calls
inner join otlp.owners as owners on calls.start_id = owners.start_id
left join otlp.failures as failures on calls.node_id = failures.node_id
where not owners.is_recorded
