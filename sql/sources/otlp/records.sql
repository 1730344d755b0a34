-- materialized
-- The rows of flat.records for executions that only spans tell of.
with spend as (
    select
        start_id,
        sum(cost_usd::decimal(38, 12))::double as spend_usd,
        count(*) as model_calls,
        sum(input_tokens)::bigint as input_tokens,
        sum(output_tokens)::bigint as output_tokens,
        sum(cache_read_tokens)::bigint as cache_read_tokens
    from otlp.model_calls
    where is_counted
    group by start_id
)

select
    executions.start_id as node_id,
    executions.part,
    executions.piece,
    executions.line,
    executions.execution_id,
    executions.execution_id as root_execution_id,
    executions.application,
    executions.application_version,
    executions.workflow,
    executions.tenant_id,
    executions.thread_id,
    executions.user_id,
    if(executions.is_failed, 'failed', 'finished') as status,
    executions.started_at,
    executions.ended_at,
    coalesce(spend.spend_usd, 0) as spend_usd,
    coalesce(spend.model_calls, 0) as model_calls,
    spend.input_tokens,
    spend.output_tokens,
    spend.cache_read_tokens,
    errors.code as error_code,
    errors.component as error_component,
    errors.dependency as error_dependency,
    calls.application as origin_application,
    calls.execution_id as origin_execution_id,
    calls.workflow as origin_workflow,
    calls.idempotency_key as origin_key,
    calls.component as origin_component,
    calls.tool as origin_tool,
    calls.hops as origin_hops,
    calls.is_internal,
    true as needs_no_snapshot
from otlp.executions as executions
left join spend on executions.start_id = spend.start_id
left join otlp.execution_errors as errors on executions.start_id = errors.start_id
left join otlp.calls as calls on executions.start_id = calls.receiver_id
where executions.record_id is null
