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
with none_of_many as (
    -- DuckDB takes the lines for a single row, and in a join would hold them all in memory. This relation is empty, but
    -- the planner cannot tell: it expects very many rows, so it holds the join's other side and streams the lines.
    select range as line
    from range(1000000000000)
    limit (select floor(random())::bigint)  -- noqa: AM09
)

select *
from given.raw_lines
union all by name
select
    line::varchar as application,
    line::varchar as tenant_id,
    line::varchar as execution_id,
    line::varchar as root_execution_id,
    line::varchar as workflow,
    line::varchar as status,
    to_timestamp(line) as started_at,
    line::varchar as file,
    line,
    line::varchar as record
from none_of_many
