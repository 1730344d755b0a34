-- materialized
-- One row per execution that an AGBoss record describes too. The record counts, so of its copies this is that one.
select
    starts.start_id,
    records.node_id as record_id,
    records.application,
    records.tenant_id,
    records.thread_id,
    records.execution_id,
    records.workflow,
    records.started_at,
    records.origin_key
from loaded.records as records
inner join otlp.starts as starts on records.execution_id = starts.run_id
inner join given.segments as segments on records.part = segments.part and records.piece = segments.piece
qualify row_number() over (
    partition by starts.start_id
    order by
        records.application = starts.application desc,
        records.tenant_id is not distinct from starts.tenant_id desc,
        records.ended_at desc nulls last,
        records.spend_usd desc,
        segments.file_number asc,
        segments.lines_before + records.line asc
) = 1
