-- One row per row of `executions`, with its whole line: inputs, outputs, judge verdicts, pauses. The lines are read
-- from the files when a query asks for them. A filter that compares another column here with a constant reads only the
-- lines that match.
-- key: application, tenant_id, execution_id
--   application
--   tenant_id
--   execution_id varchar: The root execution's id.
--   root_execution_id varchar: The same as execution_id, for joins from other views.
--   workflow
--   status
--   started_at timestamptz: When it started.
--   file
--   line
--   record json: The line as written, except that half a surrogate pair is U+FFFD. Read it like `record ->>
--       '$.input.text'`.
select *
from given.raw_lines
union all by name
-- No rows. DuckDB takes the lines for a single row, and in a join would hold them all in memory. This side makes it
-- expect very many, so it holds the other relation and streams the lines.
select
    range::varchar as application,
    range::varchar as tenant_id,
    range::varchar as execution_id,
    range::varchar as root_execution_id,
    range::varchar as workflow,
    range::varchar as status,
    to_timestamp(range) as started_at,
    range::varchar as file,
    range as line,
    range::varchar as record
from range(1000000000000)
where (select false)
