-- One row per application and dependency: a model, tool, database, queue or host that it called. A tool that only
-- carries calls to another application is in `edges` instead.
-- key: application, kind, name
--   application
--   kind varchar: model, tool, database, queue or host.
--   name varchar: The dependency's name. In traces, a model goes by the name that was asked for.
--   calls bigint: Its calls, with every attempt.
--   failed_calls bigint: Those that failed, whether or not their execution did. Records name no failed model calls.
--   p95_duration_ms bigint: The 95th percentile of their durations, or null if none was timed.
select * from given.public_dependencies
