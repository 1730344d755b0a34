-- One row per execution and key. Its starting span goes first, then its agents, the outermost first, then any span
-- with a key that `[attributes] keep` names, then its resource, and last its caller, without the caller's resource.
with recursive packed as (
    select
        start_id,
        depth,
        started_at,
        span_id,
        unnest([
            if(depth = 0 or role = 'agent', attributes, null),
            asked_attributes,
            if(depth = 0, resource_attributes, null)
        ]) as packed,
        unnest([0, 1, 2]) as rank
    from otlp.placed_spans
    where depth = 0 or role = 'agent' or asked_attributes is not null
),

unpacked as (
    select
        * exclude (packed),
        unnest(string_split(packed, chr(30))) as pair
    from packed
    where packed is not null
),

own as materialized (
    select
        start_id,
        split_part(pair, chr(31), 1) as key,
        split_part(arg_min(pair, (rank, depth, started_at, span_id, pair)), chr(31), 2) as value,
        min(rank) = 2 as is_of_resource
    from unpacked
    where
        not regexp_full_match(
            split_part(pair, chr(31), 1), (select dropped.pattern from given.dropped_attributes as dropped)
        )
    group by start_id, key
),

handed_down (start_id, key, value, source) as (
    select
        start_id,
        key,
        value,
        if(is_of_resource, 'resource', 'span') as source
    from own
    union all
    select
        receivers.start_id,
        handed_down.key,
        handed_down.value,
        'caller' as source
    from handed_down
    inner join otlp.executions as receivers on handed_down.start_id = receivers.caller_id
    anti join own on receivers.start_id = own.start_id and handed_down.key = own.key
    where handed_down.source != 'resource'
)

select * from handed_down
