-- One row per part of a record, as JSON with a record's field names: itself, each child, step and tool call.
-- `errors` are its error and then each cause.
with parts as (
    select
        node_id,
        null::bigint as parent_id,
        'execution' as source,
        0 as position,
        {
            'executionId': execution_id,
            'application': { 'name': application, 'version': application_version },
            'workflow': { 'name': workflow },
            'tenantId': tenant_id,
            'threadId': thread_id,
            'status': status,
            'origin': if(
                origin_application is null,
                null,
                {
                    'application': origin_application,
                    'executionId': origin_execution_id,
                    'workflow': { 'name': origin_workflow }
                }
            )
        }::json as fields,
        columns('^(started_at|ended_at|spend_usd|model_calls|input_tokens|output_tokens)$')
    from flat.records
    where node_id = $node_id
    union all by name
    select
        node_id,
        parent_id,
        'execution' as source,
        0 as position,
        { 'executionId': execution_id, 'workflow': { 'name': workflow }, 'status': status }::json as fields,
        columns('^(spend_usd|model_calls|input_tokens|output_tokens)$')
    from flat.children
    where record_id = $node_id
    union all by name
    select
        node_id,
        'step' as source,
        position,
        { 'step': { 'component': { 'name': component, 'kind': kind } }, 'decision': decision }::json as fields,
        columns('^(started_at|ended_at|spend_usd|model_calls|input_tokens|output_tokens)$')
    from flat.steps
    where record_id = $node_id
    union all by name
    select
        node_id,
        'tool_call' as source,
        position,
        {
            'step': { 'component': { 'name': tool } },
            'status': status,
            'remote': if(
                remote_application is null,
                null,
                { 'application': remote_application, 'executionId': remote_execution_id, 'refused': is_refused }
            )
        }::json as fields,
        started_at,
        ended_at
    from flat.tool_calls
    where record_id = $node_id
),

chains as (
    select
        node_id,
        source,
        position,
        list({ 'code': code, 'name': name, 'message': message } order by depth) as errors
    from flat.errors
    where node_id in (select parts.node_id from parts)
    group by all
)

select
    parts.node_id,
    parts.parent_id,
    parts.source,
    -- Merging leaves out what is null.
    json_merge_patch('{}', parts.fields, {
        'startedAt': strftime(make_timestamp(epoch_us(parts.started_at)), '%Y-%m-%dT%H:%M:%S.%gZ'),
        'endedAt': strftime(make_timestamp(epoch_us(parts.ended_at)), '%Y-%m-%dT%H:%M:%S.%gZ'),
        'spend': if(
            parts.source = 'tool_call',
            null,
            {
                'totalUsd': coalesce(parts.spend_usd, 0),
                'calls': parts.model_calls,
                'inputTokens': parts.input_tokens,
                'outputTokens': parts.output_tokens
            }
        )
    }::json) as fields,
    coalesce(chains.errors, []) as errors
from parts
left join chains using (node_id, source, position)
order by parts.node_id, parts.position
