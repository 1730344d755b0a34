-- One row per root execution, with its dimensions as text, but for its team, which a shard is not told of.
-- U+001E stands before every key and at the end, and U+001F before every value. `model` and `prompt` may come several
-- times. Of any other key the first counts. `own_pairs` lacks the attributes that the execution has from its callers.
-- `step` is no dimension. It lets the search for slices tell a model or a prompt from the step that always uses it.
with used as (
    select
        record_id,
        list(model_name) as models,
        list(prompt_hash) as prompts,
        list(step) filter (where kind = 'model') as steps
    from facts.step_costs
    group by record_id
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
        array_to_string(
            list_transform(
                list_distinct(list_concat(used.models, attributes.failed_models)),
                lambda model: chr(30) || 'model' || chr(31) || model
            ),
            ''
        ),
        array_to_string(
            list_transform(list_distinct(used.prompts), lambda prompt: chr(30) || 'prompt' || chr(31) || prompt), ''
        ),
        array_to_string(
            list_transform(list_distinct(used.steps), lambda step: chr(30) || 'step' || chr(31) || step), ''
        ),
        attributes.of_spans,
        attributes.of_resource,
        chr(30)
    ) as own_pairs,
    concat(own_pairs, attributes.of_callers[2:] || chr(30)) as pairs
from marts.own_spend as executions
left join used on executions.node_id = used.record_id
left join facts.attributes as attributes on executions.node_id = attributes.record_id
