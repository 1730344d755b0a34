-- One row per row of `spans` that is in a file of traces, with all that was written of it, prompts and answers too. The
-- lines are read from the files when a query asks for them, and no export has them. A filter that compares another
-- column here with a constant reads only the lines that match.
-- key: trace_id, span_id, application
--   trace_id varchar: 32 hex digits in lower case.
--   span_id varchar: 16 hex digits in lower case.
--   application
--   tenant_id
--   execution_id varchar: The execution that it belongs to.
--   name varchar: The span's name.
--   started_at timestamptz: When it started.
--   file
--   line
--   attributes json: Its attributes as one object. Read it like `attributes ->> 'gen_ai.input.messages'`.
--   span json: The span in its file's own form, with its events and links.
select
    * exclude (record),
    record -> '$.attributes' as attributes,
    record -> '$.span' as span
from given.otlp_raw_rows
