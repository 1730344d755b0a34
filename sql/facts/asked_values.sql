-- With `--where`, one row per application and key that occur in the record lines, whatever the narrowing leaves.
-- For each condition on that key there is a row with the few values that are nearest to its own.
with attributes as (
    select
        records.application,
        attributes.environment,
        attributes.failed_models,
        concat(attributes.of_spans, attributes.of_resource, attributes.of_callers) as pairs
    from staging.attributes as attributes
    inner join flat.records as records on attributes.record_id = records.node_id
),

seen as (
    select
        application,
        unnest(['application', 'workflow', 'entry', 'version', 'config', 'caller', 'tenant', 'user', 'session']) as key,
        unnest([
            application, workflow, workflow, application_version, config_hash, origin_application, tenant_id, user_id,
            thread_id
        ]) as value
    from flat.records
    union all
    select
        application,
        'model' as key,
        model as value
    from flat.costs
    union all
    select
        application,
        'prompt' as key,
        prompt_hash as value
    from flat.steps
    union all
    select
        application,
        'environment' as key,
        environment as value
    from attributes
    union all
    select
        application,
        'model' as key,
        unnest(failed_models) as value
    from attributes
    union all
    select
        application,
        split_part(pair, chr(31), 1) as key,
        split_part(pair, chr(31), 2) as value
    from (
        select
            application,
            unnest(string_split(pairs, chr(30))) as pair
        from attributes
    ) as unpacked
),

distinct_values as (
    select distinct * from seen
    where key != '' and value is not null
)

select
    seen_values.application,
    seen_values.key,
    max_by(
        seen_values.value,
        (seen_values.value = conditions.value, jaro_similarity(seen_values.value, conditions.value), seen_values.value),
        5
    ) filter (where conditions.key is not null) as nearest
from distinct_values as seen_values
left join given.conditions as conditions
    on conditions.key in (seen_values.key, seen_values.application || ':' || seen_values.key)
group by seen_values.application, seen_values.key, conditions.key, conditions.value
