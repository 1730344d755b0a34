-- The rows of flat.packed_attributes. They follow the rules of otlp.attributes, but leave the pairs packed, so that
-- hundreds of keys cost little until one is asked for. Where a key comes twice, the first counts.
with recursive inner_spans as (
    select
        start_id,
        list_sort(list((depth, started_at, span_id, attributes)) filter (where depth > 0 and role = 'agent'))
            as of_agents,
        list_sort(list((depth, started_at, span_id, asked_attributes)) filter (where asked_attributes is not null))
            as asked
    from otlp.placed_spans
    where (depth > 0 and role = 'agent' and attributes is not null) or asked_attributes is not null
    group by start_id
),

own as materialized (
    select
        spans.start_id,
        spans.environment,
        spans.resource_attributes as of_resource,
        nullif(
            concat_ws(
                chr(30),
                spans.attributes,
                list_aggregate(
                    list_transform(list_concat(inner_spans.of_agents, inner_spans.asked), lambda span: span[4]),
                    'string_agg',
                    chr(30)
                )
            ),
            ''
        ) as of_spans
    from otlp.placed_spans as spans
    left join inner_spans on spans.start_id = inner_spans.start_id
    where spans.depth = 0
),

-- What a caller has from its own caller is handed on, unless its resource has the same key.
handed_down (start_id, of_callers) as (
    select
        start_id,
        null::varchar
    from otlp.executions
    where caller_id is null
    union all
    select
        receivers.start_id,
        concat_ws(
            chr(30),
            callers.of_spans,
            list_reduce(  -- noqa: LT01
                string_split(coalesce(callers.of_resource, ''), chr(30)),  -- noqa: PRS
                lambda kept, pair: replace(
                    kept, chr(30) || split_part(pair, chr(31), 1) || chr(31), chr(30) || chr(31)
                ),
                chr(30) || nullif(handed_down.of_callers, '')
            )[2:]
        ) as of_callers
    from otlp.executions as receivers
    inner join handed_down on receivers.caller_id = handed_down.start_id
    inner join own as callers on receivers.caller_id = callers.start_id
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
    select arg_min(start_id, (hops, span_id)) as start_id
    from otlp.executions
    group by coalesce(record_id, start_id)
)

select
    owners.record_id,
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
from own
inner join handed_down on own.start_id = handed_down.start_id
inner join otlp.owners as owners on own.start_id = owners.start_id
left join failed_models on own.start_id = failed_models.start_id
cross join given.dropped_attributes as dropped
semi join firsts on own.start_id = firsts.start_id
