-- One row per report, likeness that it shares with a report of another side, and that other side. A likeness is a
-- response id or the token counts. `contest` is the same for the reports that may pair with each other.
-- Within an execution the sides are the scopes. Between a caller and a gateway, within one tool or none, the caller is
-- side 0 and the gateway's scopes are the others.
with mixed as (
    select start_id
    from otlp.reports
    group by start_id
    having min(scope_hash) != max(scope_hash)
),

entrants as (
    select
        reports.*,
        false as is_gateway,
        hash(reports.start_id) as venue,
        reports.scope_hash as side_hash
    from otlp.innermost as reports
    semi join mixed on reports.start_id = mixed.start_id
    where not reports.is_agent
    union all
    select
        reports.* replace (-1 as below_agent),
        true as is_gateway,
        hash(reports.start_id, reports.tool_id, true) as venue,
        0::ubigint as side_hash
    from otlp.innermost as reports
    semi join otlp.gateways as gateways on reports.start_id = gateways.caller_id
    where reports.is_model
    union all
    select
        reports.*,
        true as is_gateway,
        hash(gateways.caller_id, gateways.tool_id, true) as venue,
        reports.scope_hash | 1 as side_hash
    from otlp.innermost as reports
    semi join otlp.gateway_reports as served on reports.node_id = served.node_id and served.call_id is null
    inner join otlp.gateways as gateways on reports.start_id = gateways.gateway_id
),

likenesses as materialized (
    select
        node_id,
        span_id,
        is_gateway,
        side_hash,
        below_agent,
        started_at,
        greatest(ended_at, started_at + interval 1 microsecond) as ended_at,
        unnest([true, false, false]) as is_by_id,
        -- The counts are alike as they were stated, or once the cached tokens are in the input.
        unnest([
            if(response_hash is null, null, hash(venue, response_hash)),
            if(is_gateway and stated_counts_hash is null, null, hash(venue, hash(input_tokens, output_tokens))),
            if(stated_counts_hash != hash(input_tokens, output_tokens), hash(venue, stated_counts_hash), null)
        ]) as likeness
    from entrants
),

distinct_sides as (
    select distinct
        likeness,
        side_hash
    from likenesses
    where likeness is not null
),

sides as (
    -- No call is reported by more sides than this, and without a bound the rows would grow as their square.
    select
        likeness,
        min(side_hash, 8) as side_hashes
    from distinct_sides
    group by likeness
    having count(*) > 1
),

opposed as (
    select
        likenesses.*,
        unnest(sides.side_hashes) as other_side_hash
    from likenesses
    inner join sides on likenesses.likeness = sides.likeness
)

select
    * exclude (likeness),
    hash(likeness, least(side_hash, other_side_hash), greatest(side_hash, other_side_hash)) as contest,
    side_hash < other_side_hash as side
from opposed
where side_hash != other_side_hash and (not is_gateway or least(side_hash, other_side_hash) = 0)
