-- materialized
-- One row per extra copy of an execution. The copy that counts ended last, then spent most, then was read first.
with repeated as (
    -- Finds the few ids that repeat, so that only their copies are sorted.
    select hash(execution_id) as id_hash
    from flat.records
    group by id_hash
    having count(*) > 1
)

select
    copies.node_id,
    first(copies.node_id) over preference as preferred_id
from staging.copies as copies
semi join repeated on hash(copies.execution_id) = repeated.id_hash
where copies.file_number is not null
window
    preference as (
        partition by copies.application, copies.tenant_id, copies.execution_id
        order by copies.ended_at desc nulls last, copies.spend_usd desc, copies.file_number asc, copies.line_number asc
    )
qualify preferred_id != copies.node_id
