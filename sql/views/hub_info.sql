-- One row, which says what the other views were made from and what was left out of them.
--   format_version bigint: The version of the export format: 1.
--   meshhub_version varchar: The release that made the views.
--   window_since timestamptz: Only records that started then or later count. Null without `--since`.
--   window_until timestamptz: Only records that started before then count. Null without `--until`.
--   skipped_lines bigint: The bad lines that were left out. `files` says from where.
--   duplicates bigint: The extra copies of executions that were left out.
--   warnings varchar[]: The warnings of the load.
select * from given.public_hub_info
