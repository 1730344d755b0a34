-- materialized
-- One row per receiver whose call is in the inputs, with the tool call that it hangs under, and that call's key.
-- The writer may mask digits of an id as `<phone>` at one end of a call only. Then the keys differ, so a receiver that
-- hangs nowhere else goes under the oldest call of its caller's application that names it.
with keyed as (
    select * from staging.keyed_calls
),

unplaced as (
    select receivers.*
    from staging.receivers as receivers
    anti join keyed on receivers.node_id = keyed.receiver_id
),

naming as (
    select
        outgoing.*,
        regexp_matches(outgoing.idempotency_key || outgoing.execution_id, '<[a-z_-]+>') as is_masked
    from staging.outgoing as outgoing
    semi join unplaced on outgoing.remote_execution_id = unplaced.execution_id
    qualify row_number() over (
        partition by application, remote_application, remote_execution_id, is_masked
        order by record_started_at, record_execution_id, tenant_id, node_id, position
    ) = 1
)

select * from keyed
union all
select
    unplaced.node_id as receiver_id,
    unplaced.application as receiver_application,
    naming.node_id,
    naming.position,
    naming.idempotency_key
from unplaced
inner join naming
    on
        unplaced.origin_application = naming.application
        and unplaced.application = naming.remote_application
        and unplaced.execution_id = naming.remote_execution_id
where naming.is_masked or regexp_matches(unplaced.origin_key || unplaced.origin_execution_id, '<[a-z_-]+>')
qualify row_number() over (partition by unplaced.node_id order by naming.is_masked desc) = 1
