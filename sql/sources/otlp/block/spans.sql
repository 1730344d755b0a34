-- The rows of flat.spans, from what the scanner made of one block. Of prompts and answers only hashes are left.
-- bad_figures is only counted, and not kept.
with of_events as (
    select
        span_node,
        arg_max(exception_type, position) as exception_type,
        (bit_xor(hash(position, name, input_hash)) filter (where input_hash is not null and name like 'gen_ai.%') >> 1)
        ::bigint as input_hash,
        arg_max(answer_hash, position) filter (where name like 'gen_ai.%') as answer_hash,
        arg_max(tools_in(answer), position) as tools_asked
    from events
    group by span_node
),

-- Jaeger's parent is the first span of the same trace that it is a child of, or else that it follows from.
of_links as (
    select
        span_node,
        ltrim(lower(trace_id), '0') as trace_id,
        arg_min(span_id, if(kind = 'FOLLOWS_FROM', 1000000000, 0) + position) as span_id
    from links
    group by all
),

joined as (
    select
        sent.* replace (
            coalesce(of_links.span_id, sent.parent_span_id) as parent_span_id,
            enum_of(sent.kind) as kind,
            enum_of(sent.status) as status,
            coalesce(scopes.name, sent.scope) as scope,
            coalesce(sent.exception_type, of_events.exception_type) as exception_type,
            coalesce(sent.input_hash, of_events.input_hash) as input_hash,
            coalesce(sent.answer_hash, of_events.answer_hash) as answer_hash,
            count_of(sent.input_tokens) as input_tokens,
            count_of(sent.output_tokens) as output_tokens,
            count_of(sent.cache_read_tokens) as cache_read_tokens,
            count_of(sent.cache_write_tokens) as cache_write_tokens,
            amount_of(sent.cost_usd) as cost_usd
        ),
        known_of(sent.input_tokens, sent.output_tokens, sent.cache_read_tokens, sent.cache_write_tokens, sent.cost_usd)
            as figures_sent,
        digits_of(sent.trace_id) as trace_digits,
        role_of(sent) as stated_role,
        coalesce(is_redacted(sent) or is_hollow(sent.answer), false) as is_content_hidden,
        case
            when sent.asked_0 is not null then list_filter(asked_of(sent), lambda name: name is not null)
            else coalesce(tools_in(sent.answer), of_events.tools_asked)
        end as tools_asked,
        coalesce(nullif(resources.process_name, ''), nullif(resources.service, ''), 'unknown_service') as service,
        resources.service_version,
        resources.environment,
        resources.tenant_id as resource_tenant_id,
        resources.thread_id as resource_thread_id
    from sent
    left join resources
        on
            coalesce(sent.resource_node, sent.trace_node) = coalesce(resources.trace_node, resources.node)
            and sent.process is not distinct from resources.process
    left join scopes on sent.scope_node = scopes.node
    left join of_events on sent.node = of_events.span_node
    left join of_links on sent.node = of_links.span_node and ltrim(lower(sent.trace_id), '0') = of_links.trace_id
),

judged as (
    select
        *,
        coalesce(nullif(answering_model, ''), nullif(requested_model, '')) as model,
        -- Some write zeros where the provider told them nothing.
        greatest(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd) > 0 as has_usage,
        case
            when stated_role is not null then nullif(stated_role, 'other')
            when model is not null and has_usage then 'model'
        end as role,
        case
            when status in ('2', 'error') or lower(error_flag) = 'true' then true
            when status in ('1', 'ok') then false
        end as is_failed
    from joined
)

select
    node,
    piece,
    line,
    bits_of(trace_digits[:-17]) as trace_high,
    bits_of(trace_digits[-16:]) as trace_low,
    span_id_of(judged.span_id) as span_id,
    span_id_of(judged.parent_span_id) as parent_span_id,
    time_of(coalesce(start_ns // 1000, start_us)) as started_at,
    time_of(coalesce(end_ns // 1000, try(start_us + coalesce(duration_us, 0)))) as ended_at,
    coalesce(name, '') as name,
    case
        when judged.kind in ('2', 'server') then 'server'
        when judged.kind in ('3', 'client') then 'client'
        when judged.kind in ('4', 'producer') then 'producer'
        when judged.kind in ('5', 'consumer') then 'consumer'
        else 'internal'
    end as kind,
    scope,
    service,
    nullif(service_version, '') as service_version,
    nullif(environment, '') as environment,
    coalesce(flags & 512 != 0, false) as has_remote_parent,
    role,
    is_failed,
    case
        when is_failed is not true then null
        when not regexp_full_match(error_type, '_OTHER|-?[0-9]*') then nullif(split_part(error_type, '.', -1), '')
        when not regexp_full_match(exception_type, '_OTHER|-?[0-9]*')
            then nullif(split_part(exception_type, '.', -1), '')
    end as error_type,
    if(is_failed, nullif(status_message, ''), null) as error_message,
    http_method,
    nullif(http_route, '') as http_route,
    coalesce(http_status, if(regexp_full_match(error_type, '[45][0-9][0-9]'), try_cast(error_type as bigint), null))
        as http_status,
    nullif(tenant_id, '') as tenant_id,
    nullif(resource_tenant_id, '') as resource_tenant_id,
    nullif(thread_id, '') as thread_id,
    nullif(resource_thread_id, '') as resource_thread_id,
    run_id,
    named(workflow) as workflow,
    coalesce(named(agent), if(role = 'agent', named(regexp_replace(name, '^invoke_(agent|workflow) ', '')), null))
        as agent,
    if(role = 'tool', coalesce(nullif(tool, ''), name, ''), null) as tool,
    model,
    requested_model,
    provider,
    nullif(response_id, '') as response_id,
    if(has_usage, input_tokens, null) as input_tokens,
    if(has_usage, output_tokens, null) as output_tokens,
    if(has_usage, cache_read_tokens, null) as cache_read_tokens,
    if(has_usage, cache_write_tokens, null) as cache_write_tokens,
    if(has_usage, cost_usd, null) as cost_usd,
    if(role = 'model' and not is_content_hidden, input_hash, null) as input_hash,
    case
        when coalesce(role, '') != 'model' or is_content_hidden then null
        when len(tools_asked) > 0 then 'tools:' || array_to_string(list_sort(tools_asked), ',')
        else 'answer:' || lower(lpad(hex(answer_hash), 16, '0'))
    end as decision,
    figures_sent - known_of(
        judged.input_tokens, judged.output_tokens, judged.cache_read_tokens, judged.cache_write_tokens, judged.cost_usd
    ) as bad_figures
from judged
where started_at is not null and span_id_of(judged.span_id) is not null and (trace_high != 0 or trace_low != 0)
order by node
