-- What the records show of the refused calls of each contract that has any. $tools is a JSON list of
-- {number, application, workflow, tool, producer}, where `number` names the contract.
-- A call is refused if the receiver ran nothing, unless a limit stopped it, or if its input or output was invalid.
-- Stray refusals may be older than the break, so a later one is taken for the start if their rate clearly rose there.
with tools as (
    select unnest(
        $tools::json::struct(number int, application varchar, workflow varchar, tool varchar, producer varchar)[],
        recursive := true
    )
),

errors as (
    select
        node_id,
        position,
        arg_max(code, depth) as code,
        arg_max_null(message, depth) as message,
        bool_or(starts_with(code, 'mesh.invalid-')) as is_invalid,
        bool_or(starts_with(code, 'limit.')) as is_limit
    from flat.errors
    where source = 'tool_call'
    group by node_id, position
),

calls as materialized (
    select
        tools.number,
        tools.producer,
        calls.record_id,
        calls.node_id,
        calls.position,
        calls.is_failed,
        errors.message,
        coalesce(errors.code, 'tool.' || calls.status) as code,
        coalesce(calls.started_at, calls.record_started_at) as called_at,
        calls.is_failed and (errors.is_invalid is true or (calls.is_refused and errors.is_limit is not true))
            as is_refusal
    from staging.tool_calls as calls
    inner join tools
        on calls.application = tools.application and calls.workflow = tools.workflow and calls.tool = tools.tool
    left join errors on calls.node_id = errors.node_id and calls.position = errors.position
),

sides as (
    select
        number,
        called_at,
        count(*) over later as calls_since,
        sum(is_refusal::int) over later as refused,
        count(*) over (partition by number) - calls_since as calls_before,
        sum(is_refusal::int) over (partition by number) - refused as refused_before,
        sum(is_failed::int) over (partition by number) - refused as other_failures
    from calls
    window later as (partition by number order by called_at desc)
    qualify is_refusal and refused * calls_before >= refused_before * calls_since
),

starts as materialized (
    select *
    from sides
    qualify row_number() over (
        partition by number
        order by
            -- The log likelihood of one rate before and another since, with a head start for the first refusal.
            list_sum([
                if(side[1] = 0, 0, side[1] * ln(side[1] / side[2])) for side in [
                    [refused, calls_since], [calls_since - refused, calls_since],
                    [refused_before, calls_before], [calls_before - refused_before, calls_before]
                ]
            ]) + if(refused_before = 0, 4, 0) desc,
            called_at asc
    ) = 1
),

refusals as (
    select
        calls.*,
        executions.execution_id,
        executions.application,
        executions.application_version,
        executions.tenant_id,
        executions.request_id,
        failures.node_id is not null as failed_a_request
    from marts.own_spend as executions
    inner join calls on executions.node_id = calls.record_id and calls.is_refusal
    inner join starts on calls.number = starts.number and calls.called_at >= starts.called_at
    left join marts.failures as failures
        on
            calls.node_id = failures.cause_node_id and calls.position = failures.cause_call_position
            and failures.is_request
),

summed as (
    select
        number,
        any_value(producer) as producer,
        list_sort(list(distinct code)) as codes,
        arg_min_null(application_version, (called_at, execution_id)) as consumer_version,
        count(distinct request_id) filter (where failed_a_request) as requests,
        max_by(
            {
                'execution_id': execution_id,
                'application': application,
                'tenant_id': tenant_id,
                'request_id': request_id,
                'message': message
            },
            (failed_a_request, called_at, execution_id, tenant_id),
            $examples
        ) as examples
    from refusals
    group by number
),

-- A refused call leaves no record, so the producer's next execution tells which version ran.
versions as (
    select
        summed.number,
        arg_min(executions.application_version, (executions.started_at, executions.application_version))
            as producer_version
    from marts.own_spend as executions
    inner join summed on executions.application = summed.producer
    inner join starts on summed.number = starts.number and executions.started_at >= starts.called_at
    group by summed.number
)

select
    summed.* exclude (producer),
    versions.producer_version,
    starts.calls_before + starts.calls_since as calls,
    starts.calls_since,
    starts.refused::bigint as refused,
    starts.other_failures::bigint as other_failures,
    epoch_ms(starts.called_at) as since_ms
from summed
inner join starts on summed.number = starts.number
left join versions on summed.number = versions.number
order by requests desc, refused desc, summed.number asc
