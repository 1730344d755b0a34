-- One row per record whose run was called by a service of another framework, with that call.
select
    receiver_record_id as node_id,
    unnest(arg_min(  -- noqa: AL03
        {
            'application': application, 'execution_id': execution_id, 'workflow': workflow, 'key': idempotency_key,
            'component': component, 'tool': tool, 'hops': hops, 'is_internal': is_internal
        },
        (started_at, execution_id)
    ))
from otlp.calls
where receiver_record_id is not null
group by receiver_record_id
