-- materialized
-- One row per record and figure that it is behind: an edge, a failed call on one, an error code or a model step.
with calls as (
    select
        caller,
        receiver,
        is_failed,
        unnest([caller_record_id, receiver_id]) as record_id
    from marts.calls
)

select
    record_id,
    if(is_failed, 'failed call', 'call') as trait,
    caller as first_name,
    receiver as second_name
from calls
where record_id is not null
union all
select
    node_id as record_id,
    'error' as trait,
    code as first_name,
    null as second_name
from flat.errors
where source = 'execution'
union all
select
    record_id,
    'step' as trait,
    workflow as first_name,
    component as second_name
from staging.visits
