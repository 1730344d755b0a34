-- One row per receiver whose origin names an execution and a key in the inputs, with the tool call that it hangs under.
-- Of several executions with that id and key, the oldest has it. Of its calls with that key, the first is taken that
-- names the receiver, else that got no answer, else that names the receiver's application, else any.
-- Retries are grouped before receivers join them, so that many calls and receivers under one key do not multiply.
with repeated as (
    select hash(application, execution_id, idempotency_key) as key_hash
    from staging.outgoing
    group by key_hash
    having count(*) > 1
),

retries as (
    select outgoing.*
    from staging.outgoing as outgoing
    semi join repeated on hash(application, execution_id, idempotency_key) = repeated.key_hash
    qualify rank() over (
        partition by application, execution_id, idempotency_key
        order by record_started_at, record_execution_id, tenant_id, node_id
    ) = 1
),

by_key as (
    select
        application,
        execution_id,
        idempotency_key,
        node_id,
        position,
        null as unanswered_position
    from staging.outgoing
    anti join repeated on hash(application, execution_id, idempotency_key) = repeated.key_hash
    union all
    select
        application,
        execution_id,
        idempotency_key,
        node_id,
        min(position) as position,
        min(position) filter (where remote_application is null) as unanswered_position
    from retries
    group by all
),

by_receiver as (
    select
        node_id,
        idempotency_key,
        remote_application,
        remote_execution_id,
        min(position) as position
    from retries
    group by all
),

by_application as (
    select
        node_id,
        idempotency_key,
        remote_application,
        min(position) as position
    from by_receiver
    group by all
)

select
    receivers.node_id as receiver_id,
    receivers.application as receiver_application,
    by_key.node_id,
    coalesce(by_receiver.position, by_key.unanswered_position, by_application.position, by_key.position) as position,
    receivers.origin_key as idempotency_key
from staging.receivers as receivers
inner join by_key
    on
        receivers.origin_application = by_key.application
        and receivers.origin_execution_id = by_key.execution_id
        and receivers.origin_key = by_key.idempotency_key
left join by_application
    on
        by_key.node_id = by_application.node_id
        and receivers.origin_key = by_application.idempotency_key
        and receivers.application = by_application.remote_application
left join by_receiver
    on
        by_key.node_id = by_receiver.node_id
        and receivers.origin_key = by_receiver.idempotency_key
        and receivers.application = by_receiver.remote_application
        and receivers.execution_id = by_receiver.remote_execution_id
