-- materialized
-- One row per root execution that has a cost line or a prompt, with its `usage`. That is a hash of its application, and
-- of how often each of its steps used each model and each prompt. Most executions share theirs with many others, so
-- what a usage stands for is written down once, in facts.usage_contents.
with uses as (
    select
        record_id,
        hash(application, caller, model, cost_source) as use
    from flat.costs
    union all
    select
        record_id,
        hash(application, component, prompt_hash) as use
    from flat.steps
    where prompt_hash is not null
),

-- A sum does not depend on the order of the rows. Hashing each term again keeps different terms from adding up alike.
usages as (
    select
        record_id,
        hash(sum(hash(use))) as usage
    from uses
    group by record_id
)

select usages.*
from usages
anti join staging.left_out as left_out on usages.record_id = left_out.record_id
