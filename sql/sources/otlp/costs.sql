-- The rows of flat.costs: one per model call that counts.
select
    owners.* exclude (start_id, is_recorded),
    calls.position,
    coalesce(calls.agent, owners.workflow) as caller,
    coalesce(calls.model, 'unknown') as model,
    calls.provider,
    calls.cost_source,
    coalesce(calls.input_tokens, 0) as input_tokens,
    coalesce(calls.output_tokens, 0) as output_tokens,
    calls.cache_read_tokens,
    calls.cost_usd,
    epoch_ms(calls.ended_at) - epoch_ms(calls.started_at) as duration_ms
from otlp.model_calls as calls
inner join otlp.owners as owners on calls.start_id = owners.start_id
where calls.is_counted and not owners.is_recorded
