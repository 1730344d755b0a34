-- The time of each group and workflow along its critical paths, by application and part. A receiver counts by the
-- share of its duration that its caller waited for. `squares` sums the square of each execution's part.
-- It reads the rows of facts.time_parts as `time_parts`: see meshhub/changes/explaining/durations.py.
with recursive receivers as materialized (
    select
        record_id,
        receiver_id,
        name as application,
        receiver_share
    from time_parts
    where kind = 'receiver'
),

reached as (
    select
        number,
        application as entry_application,
        workflow,
        node_id as record_id,
        application,
        1::double as weight
    from units
    union all
    select
        reached.number,
        reached.entry_application,
        reached.workflow,
        receivers.receiver_id as record_id,
        receivers.application,
        reached.weight * receivers.receiver_share as weight
    from receivers
    inner join reached on receivers.record_id = reached.record_id
)

select
    reached.number,
    reached.entry_application,
    reached.workflow,
    reached.application,
    parts.kind,
    parts.name,
    sum(round(reached.weight * parts.ms)) as ms,
    sum(round(reached.weight * parts.ms) ** 2) as squares,
    count(*) as executions
from time_parts as parts
inner join reached on parts.record_id = reached.record_id
where parts.kind != 'receiver'
group by all
