-- Own spend by the keys that are asked for, the dearest first. A key that is not asked for is null in every row.
-- $attributes is a JSON list of the keys of attributes, and the column of that name has their values.
-- Model, step and prompt come from the cost lines. What an execution spent beyond those is in a row without them, so
-- the total stays the same.
with executions as (
    select *
    from marts.own_spend
    where $applications is null or application in (select unnest($applications::json::varchar[]))
),

described as (
    select
        record_id,
        environment,
        list_transform(
            $attributes::json::varchar[],
            lambda key: nullif(
                split_part(
                    split_part(concat(of_spans, of_resource, of_callers), chr(30) || key || chr(31), 2), chr(30), 1
                ),
                ''
            )
        ) as attributes
    from facts.attributes
    where $by_attributes or $by_environment
),

-- A step's prompt is known only where the execution ran that step with a single prompt.
prompts as (
    select
        record_id,
        component,
        min(prompt_hash) as prompt_hash
    from flat.steps
    where $by_prompt and prompt_hash is not null
    group by record_id, component
    having min(prompt_hash) = max(prompt_hash)
),

-- A bill is left to the rest, since only a part of it may be the execution's own spend.
on_lines as (
    select
        lines.record_id,
        if($by_model, lines.model_name, null) as model,
        if($by_step, lines.caller, null) as step_name,
        prompts.prompt_hash as prompt,
        sum(lines.cost_usd) as usd,
        count(*) filter (where lines.is_unpriced) as unpriced_calls
    from staging.cost_lines as lines
    left join prompts on lines.record_id = prompts.record_id and lines.caller = prompts.component
    where
        ($by_model or $by_step or $by_prompt)
        and lines.kind != 'bill'
        and coalesce(if($by_model, lines.model_name, null), step_name, prompt) is not null
    group by all
),

on_any_line as (
    select
        record_id,
        sum(usd) as usd,
        sum(unpriced_calls) as unpriced_calls
    from on_lines
    group by record_id
),

shares as (
    select
        executions.* exclude (own_spend_usd, unpriced_calls),
        executions.own_spend_usd - coalesce(named.usd, 0) as share_usd,
        executions.unpriced_calls - coalesce(named.unpriced_calls, 0) as share_unpriced_calls
    from executions
    left join on_any_line as named on executions.node_id = named.record_id
    where named.record_id is null or share_usd != 0 or share_unpriced_calls > 0
    union all by name
    select
        executions.* exclude (own_spend_usd, unpriced_calls),
        on_lines.model,
        on_lines.step_name,
        on_lines.prompt,
        on_lines.usd as share_usd,
        on_lines.unpriced_calls as share_unpriced_calls
    from executions
    inner join on_lines on executions.node_id = on_lines.record_id
),

grouped as (
    select
        if($by_application, shares.application, null) as application,
        if($by_team, teams.team, null) as team,
        if($by_tenant, shares.tenant_id, null) as tenant,
        if($by_workflow, shares.workflow, null) as workflow,
        shares.model,
        if($by_day, shares.day, null) as day,
        if($by_entry, shares.entry, null) as entry,
        if($by_entry, shares.entry_application, null) as entry_application,
        if($by_version, shares.application_version, null) as version,
        if($by_config, shares.config_hash, null) as config,
        shares.prompt,
        if($by_caller, shares.origin_application, null) as caller,
        if($by_user, shares.user_id, null) as "user",  -- noqa: RF06
        if($by_session, shares.thread_id, null) as session,
        if($by_environment, described.environment, null) as environment,
        shares.step_name as step,
        if($by_month, strftime(shares.day, '%Y-%m'), null) as month,
        if(
            $by_attributes,
            coalesce(described.attributes, list_transform($attributes::json::varchar[], lambda key: null)),
            null
        ) as attributes,
        sum(shares.share_usd) as usd,
        count(*) as executions,
        sum(shares.share_unpriced_calls) as unpriced_calls
    from shares
    left join described on shares.node_id = described.record_id
    left join given.teams as teams on shares.application = teams.application
    group by all
)

select
    * replace (day::varchar as day, usd::double as usd),
    (sum(grouped.usd) over ())::double as total_usd
from grouped
order by
    grouped.usd desc, application asc, team asc, tenant asc, workflow asc, model asc, day asc, entry asc,
    entry_application asc, version asc, config asc, prompt asc, caller asc, grouped.user asc, session asc,
    environment asc, step asc, month asc, attributes asc
