-- What arrived in each of $periods, a JSON list of {number, application, from_ms, near_ms, until_ms}: a version,
-- configuration, prompt, model or tenant with a fifth of its scope from near_ms on, and under a fifth of that share
-- before. `replaced` is the value of the same scope that lost most.
with windows as (
    select unnest(
        $periods::json::struct(number int, application varchar, from_ms bigint, near_ms bigint, until_ms bigint)[],
        recursive := true
    )
),

executions as (
    select
        windows.number,
        epoch_ms(executions.started_at) >= windows.near_ms as is_after,
        executions.started_at,
        unnest(['version', 'config', 'tenant']) as kind,
        unnest(['', executions.workflow, '']) as scope,
        unnest([executions.application_version, executions.config_hash, executions.tenant_id]) as value
    from marts.own_spend as executions
    inner join windows
        on
            executions.application = windows.application
            and epoch_ms(executions.started_at) between windows.from_ms and windows.until_ms - 1
),

prompts as (
    select
        windows.number,
        epoch_ms(steps.record_started_at) >= windows.near_ms as is_after,
        steps.record_started_at as started_at,
        'prompt' as kind,
        steps.component as scope,
        steps.prompt_hash as value
    from staging.steps as steps
    inner join windows
        on
            steps.application = windows.application
            and epoch_ms(steps.record_started_at) between windows.from_ms and windows.until_ms - 1
),

models as (
    select
        windows.number,
        epoch_ms(costs.record_started_at) >= windows.near_ms as is_after,
        costs.record_started_at as started_at,
        'model' as kind,
        costs.caller as scope,
        costs.model_name as value
    from staging.cost_lines as costs
    inner join windows
        on
            costs.application = windows.application
            and epoch_ms(costs.record_started_at) between windows.from_ms and windows.until_ms - 1
),

counted as (
    select
        number,
        kind,
        scope,
        value,
        sum((not is_after)::int)::bigint as uses_before,
        sum(is_after::int)::bigint as uses,
        epoch_ms(min(if(is_after, started_at, null))) as first_ms
    from (
        select * from executions
        union all
        select * from prompts
        union all
        select * from models
    ) as sightings
    where value is not null
    group by all
),

shares as (
    select
        *,
        uses_before / nullif(sum(uses_before) over scopes, 0) as share_before,
        uses / nullif(sum(uses) over scopes, 0) as share,
        sum(uses_before) over scopes as scope_uses_before
    from counted
    window scopes as (partition by number, kind, scope)
)

select
    number,
    kind,
    value,
    first(value) over (partition by number, kind, scope order by share - share_before, value) as replaced,
    uses,
    first_ms,
    (share * scope_uses_before)::double as expected_before
from shares
qualify share >= 0.2 and share_before * 5 < share
order by number asc, kind asc, uses desc, first_ms asc, value asc, scope asc
