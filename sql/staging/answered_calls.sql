-- materialized
-- One row per receiver whose call is in the inputs, with the tool call that it hangs under.
-- Of several executions with that id and key, the oldest has it; of its calls with that key, the one that names it.
select
    receivers.node_id as receiver_id,
    receivers.application as receiver_application,
    outgoing.node_id,
    outgoing.position,
    outgoing.idempotency_key
from staging.receivers as receivers
inner join staging.outgoing as outgoing
    on
        receivers.origin_application = outgoing.application
        and receivers.origin_execution_id = outgoing.execution_id
        and receivers.origin_key = outgoing.idempotency_key
qualify row_number() over (
    partition by receivers.node_id
    order by
        outgoing.record_started_at asc,
        outgoing.record_execution_id asc,
        outgoing.tenant_id asc,
        outgoing.node_id asc,
        case
            when outgoing.remote_application is null then 2
            when outgoing.remote_application != receivers.application then 4
            when outgoing.remote_execution_id != receivers.execution_id then 3
            else 1
        end asc,
        outgoing.position asc
) = 1
