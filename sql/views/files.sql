-- One row per file that was read.
-- key: file
--   file varchar: Its path, relative to the working directory of the load.
--   kind varchar: describe, agboss.eval-run, agboss.execution-record or otel.traces.
--   size_bytes bigint: Its size on disk.
--   record_lines bigint: A record file's lines that were read, with extra copies and those outside the window. Null for
--       the other kinds.
--   skipped_lines bigint: The bad lines that `--skip-bad-lines` left out of it.
select * from given.public_files
order by file
