-- materialized
-- One row per two reports of one call from different scopes: node_id is that which gives way to call_id.
-- Within each stretch of overlapping reports, the first of one scope pairs with the first of the other, and so on.
with neighboured as (
    select
        *,
        coalesce(max(ended_at) over earlier <= started_at, true) as opens_stretch,
        if(side, max(if(side, null, ended_at)) over earlier, max(if(side, ended_at, null)) over earlier)
            as other_side_ended_at,
        if(side, min(if(side, null, started_at)) over later, min(if(side, started_at, null)) over later)
            as other_side_starts_at
    from otlp.twin_candidates
    window
        earlier as (partition by contest order by started_at, span_id rows between unbounded preceding and 1 preceding),
        later as (partition by contest order by started_at, span_id rows between 1 following and unbounded following)
),

stretched as (
    select
        *,
        count_if(opens_stretch) over (partition by contest order by started_at, span_id) as stretch
    from neighboured
    where other_side_ended_at > started_at or other_side_starts_at < ended_at
),

queued as materialized (
    select
        *,
        row_number() over (partition by contest, stretch, side order by started_at, span_id) as turn
    from stretched
),

pairs as materialized (
    select
        nearer.node_id as call_id,
        nearer.scope_hash as call_scope_hash,
        farther.node_id,
        farther.scope_hash,
        nearer.is_by_id
    from queued as nearer
    inner join queued as farther using (contest, stretch, turn)
    where
        (nearer.below_agent, nearer.scope_hash) < (farther.below_agent, farther.scope_hash)
        and nearer.started_at < farther.ended_at and farther.started_at < nearer.ended_at
),

-- A report has one twin in each other scope, and a response id says more than the token counts.
taken as materialized (
    select
        unnest([call_id, node_id]) as node_id,
        unnest([scope_hash, call_scope_hash]) as other_scope_hash
    from pairs
    where is_by_id
)

select
    pairs.call_id,
    pairs.node_id
from pairs
anti join taken on not pairs.is_by_id and pairs.call_id = taken.node_id and pairs.scope_hash = taken.other_scope_hash
anti join taken as also_taken
    on not pairs.is_by_id and pairs.node_id = also_taken.node_id and pairs.call_scope_hash = also_taken.other_scope_hash
