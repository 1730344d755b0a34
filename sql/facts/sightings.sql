-- One row per hour and per prompt or model that a step used in it, with the start of the execution behind each use.
with uses as (
    select
        application,
        'prompt' as kind,
        component as scope,
        prompt_hash as value,
        epoch_ms(record_started_at) as started_ms
    from staging.steps
    where prompt_hash is not null
    union all
    select
        application,
        'model' as kind,
        caller as scope,
        model_name as value,
        epoch_ms(record_started_at) as started_ms
    from staging.cost_lines
    where model_name is not null
)

select
    application,
    kind,
    scope,
    value,
    started_ms // 3600000 * 3600000 as hour_ms,
    list((started_ms - hour_ms)::int) as offsets_ms
from uses
group by application, kind, scope, value, hour_ms
