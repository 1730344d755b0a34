-- materialized
-- One row per call with a remote and no receiver of that application under it.
with cut_off as (
    select
        copies.application,
        copies.execution_id
    from flat.records as copies
    semi join staging.out_of_scope as out_of_scope on copies.node_id = out_of_scope.node_id and out_of_scope.is_input
    anti join staging.superseded as superseded on copies.node_id = superseded.node_id
)

select
    outgoing.node_id,
    outgoing.position,
    outgoing.remote_application as application,
    coalesce(outgoing.remote_execution_id, '') as execution_id,
    case
        when outgoing.is_refused then 'refused'
        when outgoing.is_linked then 'queued'
        when outgoing.remote_execution_id is null then 'no answer'
        when exists (
            select 1 from cut_off
            where
                cut_off.application = outgoing.remote_application
                and cut_off.execution_id = outgoing.remote_execution_id
        ) then 'outside the window'
        else 'not exported'
    end as reason
from staging.outgoing as outgoing
anti join staging.answered_calls as answered
    on
        outgoing.node_id = answered.node_id
        and outgoing.idempotency_key = answered.idempotency_key
        and outgoing.remote_application = answered.receiver_application
where outgoing.remote_application is not null
