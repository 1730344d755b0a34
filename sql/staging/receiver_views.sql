-- One row per call between applications that its receiver saw: the newest execution that it started.
-- A receiver that hangs under a call takes that call's key, since its own may be masked.
with received as not materialized (
    select receivers.* replace (coalesce(answered.idempotency_key, receivers.origin_key) as origin_key)
    from staging.receivers as receivers
    left join staging.answered_calls as answered on receivers.node_id = answered.receiver_id
    where not receivers.is_internal
),

repeated as (
    select hash(origin_application, application, origin_key) as key_hash
    from received
    group by key_hash
    having count(*) > 1
),

earlier as (
    select received.node_id
    from received
    semi join repeated on hash(origin_application, application, origin_key) = repeated.key_hash
    qualify row_number() over (
        partition by origin_application, application, origin_key
        order by started_at desc, execution_id desc, tenant_id desc
    ) > 1
)

select received.*
from received
anti join earlier on received.node_id = earlier.node_id
