-- One row per root execution, with its dimensions as text, but for its team, which a shard is not told of.
-- U+001E stands before every key and at the end, and U+001F before every value. `model` and `prompt` may come several
-- times. Of any other key the first counts. `own_pairs` lacks the attributes that the execution has from its callers.
-- `step` is no dimension. It lets the search for slices tell a model or a prompt from the step that always uses it.
-- `dimensions_of` in changes/explaining/groups.py narrows this file by replacing the names of the relations it reads.
with used as (
    select
        usage,
        any_value(pairs) as pairs
    from facts.usage_contents
    group by usage
)

select
    executions.node_id,
    executions.request_id,
    executions.is_request,
    executions.application,
    concat(
        chr(30) || 'application' || chr(31) || executions.application,
        chr(30) || 'workflow' || chr(31) || executions.workflow,
        chr(30) || 'version' || chr(31) || executions.application_version,
        chr(30) || 'config' || chr(31) || executions.config_hash,
        chr(30) || 'caller' || chr(31) || executions.origin_application,
        chr(30) || 'entry' || chr(31) || executions.entry,
        -- These three come from outside, and must not be able to pose as further pairs.
        chr(30) || 'tenant' || chr(31) || replace(executions.tenant_id, chr(30), chr(65533)),
        chr(30) || 'user' || chr(31) || replace(executions.user_id, chr(30), chr(65533)),
        chr(30) || 'session' || chr(31) || replace(executions.thread_id, chr(30), chr(65533)),
        chr(30) || 'environment' || chr(31) || attributes.environment,
        used.pairs,
        if(
            attributes.failed_models is null,
            null,
            array_to_string(
                list_filter(
                    list_transform(
                        list_distinct(attributes.failed_models), lambda model: chr(30) || 'model' || chr(31) || model
                    ),
                    lambda pair: not contains(concat(used.pairs, chr(30)), pair || chr(30))
                ),
                ''
            )
        ),
        attributes.of_spans,
        attributes.of_resource,
        chr(30)
    ) as own_pairs,
    concat(own_pairs, attributes.of_callers[2:] || chr(30)) as pairs
from marts.own_spend as executions
left join facts.usages as usages on executions.node_id = usages.record_id
left join used on usages.usage = used.usage
left join facts.attributes as attributes on executions.node_id = attributes.record_id
