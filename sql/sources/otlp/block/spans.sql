-- The rows of flat.spans, from what the scanner made of one block. Of prompts and answers only hashes are left.
-- The writers' figures come from meshhub/formats/otlp/vocabulary.py. Those after `scores` are not kept as they are.
-- Ids are unsigned here, since Arrow can call them signed at no cost.
-- DuckDB plans and computes an alias or a macro's argument again wherever it is used, and `nullif` is a macro. So a
-- value that takes work and is used several times is made in one step, and used in the next.
with of_events as (
    select
        span_node,
        arg_max(exception_type, position) as exception_type,
        arg_max(exception_message, position) as exception_message,
        (bit_xor(hash(position, name, input_hash)) filter (where input_hash is not null and name like 'gen_ai.%') >> 1)
        ::bigint as input_hash,
        arg_max(answer_hash, position) filter (where name like 'gen_ai.%') as answer_hash,
        arg_max(tools_in(answer), position) as asked,
        to_json(
            list({ 'name': score_name, 'value': score_value, 'label': score_label })
            filter (where name = 'gen_ai.evaluation.result')
        )::varchar as scores
    from events
    group by span_node
),

of_links as (
    select
        span_node,
        list({
            'trace_id': lpad(lower(digits_of(trace_id)), 32, '0'),
            'span_id': lpad(lower(digits_of(span_id)), 16, '0'),
            'is_reference': is_reference is not null
        } order by kind is not distinct from 'FOLLOWS_FROM', position) as targets
    from links
    where trace_id is not null and span_id is not null
    group by span_node
),

scoped as (
    select
        spans.* replace (
            coalesce(scopes.name, spans.scope) as scope, coalesce(scopes.version, spans.scope_version) as scope_version
        )
    from (select $sent from sent) as spans
    left join scopes on spans.scope_node = scopes.node
),

told as (
    select
        columns(lambda name: name not like 'pick%'),
        $figures
    from scoped
),

joined as (
    select
        told.* replace (
            nullif(low_bits_of(told.span_id), 0) as span_id,
            if(of_links.targets is null, told.parent_span_id, parent_among(of_links.targets, told)) as parent_span_id,
            enum_of(told.kind) as kind,
            enum_of(told.status) as status,
            coalesce(told.name, '') as name,
            coalesce(told.exception_type, of_events.exception_type) as exception_type,
            coalesce(told.exception_message, of_events.exception_message) as exception_message,
            coalesce(told.input_hash, of_events.input_hash) as input_hash,
            coalesce(told.answer_hash, of_events.answer_hash) as answer_hash
        ),
        count_of(coalesce(told.input_tokens, told.uncached_input_tokens)) as sent_input,
        count_of(told.output_tokens) as sent_output,
        count_of(told.total_tokens) as sent_total,
        count_of(told.cache_read_tokens) as sent_read,
        count_of(told.cache_write_tokens) as sent_written,
        amount_of(told.cost) as sent_cost,
        coalesce(nullif(told.answering_model, ''), nullif(told.model, '')) as named_model,
        all_bits_of(told.trace_id) as trace_bits,
        coalesce(told.is_redacted or is_hollow(told.answer), false) as is_content_hidden,
        coalesce(tools_in(told.answer), of_events.asked) as asked,
        case
            when told.grpc_status > 0 then grpc_errors()[told.grpc_status]
            when told.rpc_status is not null then if(told.rpc_status in grpc_errors(), told.rpc_status, null)
        end as grpc_error,
        of_events.scores,
        of_links.targets,
        resources.node as own_resource_node,
        coalesce(nullif(resources.process_name, ''), nullif(resources.service, ''), 'unknown_service') as service,
        coalesce(resources.service_namespace, '') as service_namespace,
        resources.service_version,
        resources.environment,
        resources.tenant as resource_tenant,
        resources.thread as resource_thread,
        resources.user as resource_user
    from told
    left join resources
        on
            coalesce(told.resource_node, told.trace_node)
            = if(resources.process is null, resources.node, resources.trace_node)
            and told.process is not distinct from resources.process
    left join of_events on told.node = of_events.span_node
    left join of_links on told.node = of_links.span_node
),

decoded as (
    select
        * replace (
            nullif(low_bits_of(parent_span_id), 0) as parent_span_id,
            case
                when kind in ('2', 'server') then 'server'
                when kind in ('3', 'client') then 'client'
                when kind in ('4', 'producer') then 'producer'
                when kind in ('5', 'consumer') then 'consumer'
                else 'internal'
            end as kind
        ),
        (trace_bits >> 64)::ubigint as trace_high,
        (trace_bits & 18446744073709551615::uhugeint)::ubigint as trace_low,
        time_of(coalesce(start_ns // 1000, start_us)) as started_at,
        -- Some write zeros where the provider told them nothing.
        coalesce(greatest(sent_input, sent_output, sent_read, sent_written, sent_cost) > 0, false) as has_usage,
        len(coalesce(asked_tools, asked.names)) > 0 as asks_for_tools,
        sorted_text(coalesce(asked_tools, asked.names)) as asked_names,
        sorted_text(asked.arguments) as asked_arguments,
        coalesce(type_of(error_type), type_of(exception_type)) as failure_type,
        if(http_method in ('GET', 'HEAD'), path_of(coalesce(http_path, url)), null) as fetched_path
    from joined
),

judged as (
    select
        *,
        case
            when role is not null then if(role in ('other', 'outcome'), null, role)
            when named_model is not null and has_usage then 'model'
        end as own_role,
        case
            when starts_with(name, 'a2a.server.events.') then null
            when status in ('2', 'error') then true
            -- A2A's SDK marks each of its server's functions, so an OK there does not speak for what is below it.
            when status in ('1', 'ok') then if(starts_with(name, 'a2a.server.'), null, false)
            when lower(error_flag) = 'true' or lower(succeeded) = 'false' or http_status between 500 and 599 then true
            when is_grpc_failure(grpc_error, kind) then true
        end as says_failed,
        kind in ('client', 'producer') as is_calling,
        if(is_calling, authority_of(url), null) as authority
    from decoded
),

concluded as (
    select
        *,
        if(says_failed and is_pause(coalesce(failure_type, status_message)), null, says_failed) as is_failed,
        own_role = 'model' and not is_content_hidden as shows_content,
        coalesce(peer_host, regexp_replace(authority, ':[0-9]*$', '')) as called_host,
        if(own_role = 'agent' and named(agent) is null, regexp_replace(name, '^invoke_(agent|workflow) ', ''), null)
            as agent_in_name
    from judged
)

select
    node,
    piece,
    line,
    byte_offset,
    byte_length,
    trace_high,
    trace_low,
    span_id,
    parent_span_id,
    started_at,
    time_of(coalesce(end_ns // 1000, try(start_us + coalesce(duration_us, 0)))) as ended_at,
    name,
    kind,
    scope,
    service,
    service_namespace,
    nullif(service_version, '') as service_version,
    nullif(environment, '') as environment,
    coalesce(flags & 512 != 0, false) as has_remote_parent,
    case
        when targets is not null and parent_span_id is null
            then list_aggr(list_transform(targets, lambda link: link.trace_id || link.span_id), 'string_agg', ',')
    end as links,
    if(trace_state is null, null, nullif(share_of(trace_state), 1)) as sampled_share,
    own_role as role,
    case
        when mcp_method is not null
            then if(kind = 'server' or (kind != 'client' and has_remote_parent), 'mcp.handler', 'mcp.client')
        when starts_with(name, 'a2a.client.') then 'a2a.client'
        when name like 'a2a.%RequestHandler%.on%' then if(contains(name, '.on_'), 'a2a.handler', null)
        when concluded.role = 'outcome' then 'outcome'
    end as sdk_part,
    case
        when mcp_method is not null then mcp_method not in ('tools/call', 'resources/read', 'prompts/get')
        when http_method in ('GET', 'HEAD') then coalesce(regexp_full_match(fetched_path, $housekeeping_paths), false)
        else coalesce(rpc_service = 'grpc.health.v1.Health' or contains(name, 'grpc.health.v1.Health/'), false)
    end as is_housekeeping,
    if(mcp_method is null and http_method in ('GET', 'HEAD'), hashed_path(coalesce(fetched_path, '?')), null)
        as path_hashes,
    is_failed,
    if(is_failed, failure_type, null) as error_type,
    if(is_failed, coalesce(nullif(status_message, ''), nullif(exception_message, '')), null) as error_message,
    case
        when is_failed is not true then null
        when grpc_error is not null then 'grpc.' || grpc_error
        when regexp_full_match(rpc_status, '-?[0-9]+') then 'rpc.' || rpc_status
        when regexp_full_match(concluded.error_type, '-[0-9]+') then 'rpc.' || concluded.error_type
    end as rpc_code,
    http_method,
    nullif(http_route, '') as http_route,
    coalesce(
        http_status,
        if(regexp_full_match(concluded.error_type, '[45][0-9][0-9]'), try_cast(concluded.error_type as bigint), null)
    ) as http_status,
    if(is_calling, nullif(peer_service, ''), null) as peer_service,
    case
        when not is_calling then null
        when coalesce(database, database_system) is not null then 'database'
        when queue is not null then 'queue'
    end as peer_kind,
    case
        when not is_calling then null
        -- Redis numbers its databases, and a number alone would name nothing.
        when regexp_matches(database, '[^0-9]') then database
        else nullif(coalesce(database_system, database, queue, rpc_service), '')
    end as peer_target,
    if(is_calling and called_host != '', called_host, null) as peer_host,
    if(is_calling, coalesce(peer_port, try_cast(regexp_extract(authority, ':([0-9]+)$', 1) as bigint)), null)
        as peer_port,
    nullif(tenant, '') as tenant_id,
    nullif(resource_tenant, '') as resource_tenant_id,
    nullif(thread, '') as thread_id,
    nullif(resource_thread, '') as resource_thread_id,
    nullif(concluded.user, '') as user_id,
    nullif(resource_user, '') as resource_user_id,
    run_id,
    named(coalesce(stated_workflow, workflow)) as workflow,
    coalesce(named(agent), named(agent_in_name)) as agent,
    if(own_role = 'tool', coalesce(nullif(tool, ''), name), null) as tool,
    named_model as model,
    concluded.model as requested_model,
    provider,
    nullif(response_id, '') as response_id,
    service_tier,
    case
        when not has_usage then null
        -- A total that has no room for the cached tokens shows that the input holds them after all.
        when concluded.input_tokens is null and coalesce(sent_total != sent_input + sent_output, true)
            then sent_input + coalesce(sent_read, 0) + coalesce(sent_written, 0)
        else sent_input
    end as input_tokens,
    if(has_usage, sent_output, null) as output_tokens,
    if(has_usage, sent_total, null) as total_tokens,
    if(has_usage, sent_read, null) as cache_read_tokens,
    if(has_usage, sent_written, null) as cache_write_tokens,
    if(has_usage, sent_cost, null) as cost_usd,
    case
        when not has_usage then null
        -- A model's running total goes on only after an answer that asks for a tool.
        when usage_kind = 'running' and own_role = 'model' and coalesce(finish_reason not ilike '%tool%', true)
            then 'last'
        else usage_kind
    end as usage_kind,
    if(shows_content, input_hash, null) as input_hash,
    case
        when shows_content and asks_for_tools
            then concat(
                'tools:',
                asked_names,
                '#' || coalesce(
                    lower(lpad(hex(arguments_hash), 16, '0')),
                    if(asked_arguments in ('', '{}'), null, left(md5(asked_arguments), 16))
                )
            )
        when shows_content then 'answer:' || lower(lpad(hex(answer_hash), 16, '0'))
    end as decision,
    scores,
    if((named_model is not null and concluded.role is null) or sent_total > 0, '', null) as unread_keys,
    has_usage,
    coalesce(own_role = 'agent', false) as is_agent,
    has_remote_parent or kind = 'server' as may_start_under_parent,
    own_resource_node as resource_node,
    hash(own_resource_node, trace_low, span_id) as own_hash,
    hash(own_resource_node, trace_low, parent_span_id) as parent_hash,
    is_lost(coalesce(concluded.input_tokens, uncached_input_tokens), sent_input)
    + is_lost(concluded.output_tokens, sent_output) + is_lost(concluded.total_tokens, sent_total)
    + is_lost(concluded.cache_read_tokens, sent_read) + is_lost(concluded.cache_write_tokens, sent_written)
    + is_lost(cost, sent_cost) as bad_figures,
    coalesce(started_at is not null and span_id is not null and (trace_high != 0 or trace_low != 0), false) as is_sound
from concluded
