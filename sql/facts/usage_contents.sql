-- materialized
-- One row per usage in facts.usages, read from one execution that has it. Each shard has its own row for a usage.
-- `uses` counts the calls of each model and the visits with each prompt, by step. `pairs` has the dimensions `model`,
-- `prompt` and `step`, as staging.dimensions writes them. A step's prompt is a dimension only if the step has a cost
-- line, and ran with no other prompt.
with examples as materialized (
    select
        usage,
        min(record_id) as record_id
    from facts.usages
    group by usage
),

uses as (
    select
        examples.usage,
        lines.application,
        lines.caller as step,
        lines.kind,
        lines.model_name as value,
        count(*) as times
    from staging.cost_lines as lines
    inner join examples on lines.record_id = examples.record_id
    group by all
    union all
    select
        examples.usage,
        steps.application,
        steps.component as step,
        'prompt' as kind,
        steps.prompt_hash as value,
        count(*) as times
    from flat.steps as steps
    inner join examples on steps.record_id = examples.record_id
    where steps.prompt_hash is not null
    group by all
),

with_pairs as (
    select
        *,
        if(kind = 'model', chr(30) || 'model' || chr(31) || value, null) as model_pair,
        if(kind = 'model', chr(30) || 'step' || chr(31) || step, null) as step_pair,
        if(
            kind = 'prompt' and step is not null
            and count(*) filter (where kind = 'prompt') over steps = 1 and count(*) over steps > 1,
            chr(30) || 'prompt' || chr(31) || value,
            null
        ) as prompt_pair
    from uses
    window steps as (partition by usage, step)
)

select
    usage,
    application,
    list({ 'kind': kind, 'step': step, 'value': value, 'times': times }) filter (where value is not null) as uses,
    array_to_string(list_distinct(flatten(list([model_pair, prompt_pair, step_pair]))), '') as pairs
from with_pairs
group by usage, application
