-- The rows of flat.packed_attributes. They follow the rules of otlp.attributes, but leave the pairs packed, so that
-- hundreds of keys cost little until one is asked for. Where a key comes twice, the first counts.
with recursive calls as materialized (
    select
        receivers.start_id,
        receivers.caller_id,
        callers.of_spans,
        callers.of_resource
    from otlp.own_attributes as callers
    inner join otlp.executions as receivers on callers.start_id = receivers.caller_id
    where receivers.caller_id is not null
),

-- What a caller has from its own caller is handed on, unless its resource has the same key.
handed_down (start_id, of_callers) as (
    select
        start_id,
        null::varchar
    from otlp.executions
    where caller_id is null and start_id in (select calls.caller_id from calls)
    union all
    select
        calls.start_id,
        concat_ws(
            chr(30),
            calls.of_spans,
            list_reduce(  -- noqa: LT01
                string_split(coalesce(calls.of_resource, ''), chr(30)),  -- noqa: PRS
                lambda kept, pair: replace(
                    kept, chr(30) || split_part(pair, chr(31), 1) || chr(31), chr(30) || chr(31)
                ),
                chr(30) || nullif(handed_down.of_callers, '')
            )[2:]
        ) as of_callers
    from calls
    inner join handed_down on calls.caller_id = handed_down.start_id
),

-- A model call that failed has no cost line, which is where the other models of an execution are taken from.
failed_models as (
    select
        start_id,
        list_sort(list(distinct model)) as models
    from otlp.model_calls
    where not is_counted and model is not null
    group by start_id
),

-- Several executions of spans may belong to one record, and the first stands for it.
firsts as (
    select
        start_id,
        start_id as record_id
    from otlp.executions
    where record_id is null
    union all
    select
        arg_min(start_id, (hops, span_id)) as start_id,
        record_id
    from otlp.executions
    where record_id is not null
    group by record_id
)

select
    firsts.record_id,
    own.environment,
    failed_models.models as failed_models,
    -- An export may hold attributes that `[attributes] drop` has named since.
    case
        when not dropped.is_any then columns('^of_.*')
        else array_to_string(
            list_filter(
                string_split(columns('^of_.*'), chr(30)),
                lambda pair: not regexp_full_match(split_part(pair, chr(31), 1), dropped.pattern)
            ),
            chr(30)
        )
    end as "\0"  -- noqa: RF05
from otlp.own_attributes as own
left join handed_down on own.start_id = handed_down.start_id
inner join firsts on own.start_id = firsts.start_id
left join failed_models on own.start_id = failed_models.start_id
cross join given.dropped_attributes as dropped
