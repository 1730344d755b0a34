-- What arrived in each of $periods, a JSON list of {number, application, from_ms, near_ms, until_ms}: a version,
-- configuration, prompt, model or tenant with a fifth of its scope from near_ms on, and under a fifth of that share
-- before. A version needs only 3%, since a canary can move a whole application.
-- `replaced` is the value of the same scope that lost most.
with windows as (
    select unnest(
        $periods::json::struct(number int, application varchar, from_ms bigint, near_ms bigint, until_ms bigint)[],
        recursive := true
    )
),

runs as (
    select
        windows.number,
        epoch_ms(executions.started_at) >= windows.near_ms as is_after,
        executions.application_version,
        executions.workflow,
        executions.config_hash,
        executions.tenant_id,
        usages.usage,
        count(*) as uses,
        epoch_ms(min(executions.started_at)) as first_ms
    from marts.own_spend as executions
    inner join windows
        on
            executions.application = windows.application
            and epoch_ms(executions.started_at) between windows.from_ms and windows.until_ms - 1
    left join facts.usages as usages on executions.node_id = usages.record_id
    group by all
),

contents as (
    select
        usage,
        unnest(any_value(uses)) as used
    from facts.usage_contents
    semi join runs using (usage)
    group by usage
),

sightings as (
    select
        number,
        is_after,
        unnest(['version', 'config', 'tenant']) as kind,
        unnest(['', workflow, '']) as scope,
        unnest([application_version, config_hash, tenant_id]) as value,
        uses,
        first_ms
    from runs
    union all
    select
        runs.number,
        runs.is_after,
        contents.used['kind'] as kind,
        contents.used['step'] as scope,
        contents.used['value'] as value,
        runs.uses * contents.used['times'] as uses,
        runs.first_ms
    from runs
    inner join contents on runs.usage = contents.usage
),

counted as (
    select
        number,
        kind,
        scope,
        value,
        sum(if(is_after, 0, uses))::bigint as uses_before,
        sum(if(is_after, uses, 0))::bigint as uses,
        min(if(is_after, first_ms, null)) as first_ms
    from sightings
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
qualify (share >= 0.2 or (kind = 'version' and share >= 0.03 and uses >= 3)) and share_before * 5 < share
order by number asc, kind asc, uses desc, first_ms asc, value asc, scope asc
