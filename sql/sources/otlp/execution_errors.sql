-- materialized
-- One row per failed execution, with the path from its outermost failed agent, or else from its starting span.
select
    failures.start_id,
    failures.path_id,
    failures.depth,
    coalesce(failures.code, 'http.' || starts.http_status, 'unknown') as code,
    failures.message,
    failures.component
from otlp.starts as starts
inner join otlp.failures as failures on starts.start_id = failures.start_id
where starts.is_failed and (failures.role = 'agent' or failures.depth = 0)
qualify row_number() over (
    partition by failures.start_id
    order by failures.role = 'agent' desc nulls last, failures.depth asc, failures.ended_at desc, failures.span_id asc
) = 1
