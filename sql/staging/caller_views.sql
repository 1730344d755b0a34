-- One row per call between applications that its caller saw. One that was tried again is told by its last answer.
with sent as not materialized (
    select
        *,
        remote_application as receiver
    from staging.outgoing
    where remote_application is not null and not is_internal
    union all
    select
        outgoing.*,
        answered.receiver_application as receiver
    from staging.answered_calls as answered
    inner join staging.outgoing as outgoing
        on answered.node_id = outgoing.node_id and answered.position = outgoing.position
    where outgoing.remote_application is null and not outgoing.is_internal
),

repeated as (
    -- Finds the few keys that repeat, so that only their calls are sorted.
    select hash(application, receiver, idempotency_key) as key_hash
    from sent
    group by key_hash
    having count(*) > 1
)

select sent.*
from sent
anti join repeated on hash(application, receiver, idempotency_key) = repeated.key_hash
union all
select sent.*
from sent
semi join repeated on hash(application, receiver, idempotency_key) = repeated.key_hash
qualify row_number() over (
    partition by application, receiver, idempotency_key
    order by
        remote_application is null asc,
        record_started_at desc,
        record_execution_id desc,
        tenant_id desc,
        node_id desc,
        position desc
) = 1
