-- One row per model step: an agent or a router that called a model. Candidates to become plain code come first. Its
-- spend_usd is a part of `steps`.spend_usd: never add it to that or to `executions`.
-- key: application, workflow, component
--   application
--   workflow
--   component varchar: The component's name.
--   kind varchar: agent or router.
--   calls bigint: Its visits that called a model, not the model calls.
--   spend_usd decimal(38, 12): What those visits spent.
--   repeated_inputs bigint: The inputs that it saw at least twice.
--   repeated_calls bigint: The visits with those inputs.
--   stability double: The share of those visits that gave their input's most frequent decision. Null with no repeated
--       input.
--   pass_hat_k boolean: Whether every case passed every time in the latest run of each suite of the workflow. Null with
--       no suite.
--   score double: spend_usd times stability, or 0.
--   is_candidate boolean: Whether it has at least 50 calls, a stability of at least 0.95, and a pass_hat_k that is not
--       false.
--   example_execution_ids varchar[]: The first 20 executions that it ran in, oldest first.
--   failed_calls bigint: The visits that have an error.
--   saved_usd decimal(38, 12): What reusing each input's first decision would have saved.
--   cautions varchar[]: `failing` if over half of its visits have an error. `few-repeats` if repeated_calls is under
--       half of them, or under 20.
select
    *,
    executions as example_execution_ids
from marts.radar
order by is_candidate desc, score desc, application asc, workflow asc, component asc
