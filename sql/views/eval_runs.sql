-- One row per eval run, old ones too. The window of a load does not apply to them.
-- key: file
--   application
--   application_version varchar: The version that was evaluated.
--   workflow varchar: The workflow that was evaluated.
--   suite varchar: The suite's name.
--   is_latest boolean: Whether this is the suite's latest run, which is the one that health and the radar use.
--   started_at timestamptz: When the run started.
--   ended_at timestamptz: When it ended.
--   runs bigint: How many times each case ran.
--   cases bigint: Its cases.
--   pass_at_k_cases bigint: Those that passed at least once.
--   pass_hat_k_cases bigint: Those that passed every time.
--   unstable_cases bigint: Those that passed only sometimes.
--   config_hash varchar: The hash of the workflow's configuration, or null.
--   environment varchar: Where it ran, or null.
--   file varchar: The run's file, which joins to `eval_cases`.
select * from given.public_eval_runs
order by application, suite, ended_at, file
