-- One row per line that holds the example visit of a listed input, with its position in its file, in reading order.
with listed as (
    select *
    from marts.step_inputs
    where application = $application and workflow = $workflow and component = $component
    order by visits desc, input_hash asc
    limit $most
),

examples as (
    select
        listed.input_hash,
        min_by(visits.record_id, (visits.record_started_at, visits.tenant_id, visits.node_id)) as record_id
    from staging.visits as visits
    inner join listed using (application, workflow, component, input_hash)
    where
        visits.execution_id = listed.example_execution_id
        and visits.decision is not distinct from listed.usual_decision
    group by listed.input_hash
)

select
    executions.file_number,
    executions.byte_offset,
    executions.byte_length,
    executions.line_number,
    list(examples.input_hash order by examples.input_hash) as input_hashes
from examples
inner join staging.placed_executions as executions on examples.record_id = executions.node_id
where executions.byte_offset is not null  -- An execution from spans or from an export has no line to read.
group by all
order by executions.file_number, executions.byte_offset
