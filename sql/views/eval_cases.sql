-- One row per case of each of `eval_runs`.
-- key: file, position
--   application
--   application_version varchar: The version that was evaluated.
--   workflow varchar: The workflow that was evaluated.
--   suite varchar: The suite's name.
--   is_latest boolean: Whether this is the suite's latest run, which is the one that health and the radar use.
--   ended_at timestamptz: When the run ended.
--   position bigint: The case's place in the run, from 1.
--   case_name varchar: The case's name.
--   runs bigint: How many times it ran.
--   passed bigint: How many of those passed.
--   pass_at_k boolean: Whether it passed at least once.
--   pass_hat_k boolean: Whether it passed every time.
--   is_unstable boolean: Whether it passed only sometimes.
--   file varchar: The run's file, which joins to `eval_runs`.
select * from given.public_eval_cases
order by application, suite, ended_at, file, position
