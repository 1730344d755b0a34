-- Own spend by the keys that are asked for, the dearest first. A key that is not asked for is null in every row.
-- By model, what an execution spent on anything else is in the row without one, so the total stays the same.
with executions as (
    select *
    from marts.own_spend
    where $applications is null or application in (select unnest($applications::json::varchar[]))
),

on_models as (
    select
        record_id,
        model_name,
        sum(cost_usd) as usd,
        count(*) filter (where is_unpriced) as unpriced_calls
    from staging.cost_lines
    where $by_model and model_name is not null
    group by record_id, model_name
),

on_any_model as (
    select
        record_id,
        sum(usd) as usd,
        sum(unpriced_calls) as unpriced_calls
    from on_models
    group by record_id
),

shares as (
    select
        executions.application,
        executions.tenant_id,
        executions.workflow,
        executions.day,
        executions.entry,
        executions.entry_application,
        null::varchar as model_name,
        executions.own_spend_usd - coalesce(named.usd, 0) as other_usd,
        executions.unpriced_calls - coalesce(named.unpriced_calls, 0) as other_unpriced_calls
    from executions
    left join on_any_model as named on executions.node_id = named.record_id
    where named.record_id is null or other_usd != 0 or other_unpriced_calls > 0
    union all
    select
        executions.application,
        executions.tenant_id,
        executions.workflow,
        executions.day,
        executions.entry,
        executions.entry_application,
        on_models.model_name,
        on_models.usd,
        on_models.unpriced_calls
    from executions
    inner join on_models on executions.node_id = on_models.record_id
),

grouped as (
    select
        if($by_application, shares.application, null) as application,
        if($by_team, teams.team, null) as team,
        if($by_tenant, shares.tenant_id, null) as tenant,
        if($by_workflow, shares.workflow, null) as workflow,
        shares.model_name as model,
        if($by_day, shares.day, null) as day,
        if($by_entry, shares.entry, null) as entry,
        if($by_entry, shares.entry_application, null) as entry_application,
        sum(shares.other_usd) as usd,
        count(*) as executions,
        sum(shares.other_unpriced_calls) as unpriced_calls
    from shares
    left join given.teams as teams on shares.application = teams.application
    group by all
)

select
    * replace (day::varchar as day, usd::double as usd),
    (sum(grouped.usd) over ())::double as total_usd
from grouped
order by
    grouped.usd desc, application asc, team asc, tenant asc, workflow asc, model asc,
    day asc, entry asc, entry_application asc
