-- One row per two candidates that pair. The first of one side pairs with the first of the other, and so on. Where that
-- would pair two that do not overlap, a twin is missing, and the stretch is gone through one pair at a time.
with recursive in_turn as materialized (
    select
        ours.stretch,
        ours.turn,
        ours.started_at < theirs.ended_at and theirs.started_at < ours.ended_at as is_overlapping
    from otlp.twin_queues as ours
    inner join otlp.twin_queues as theirs using (stretch, turn)
    where ours.side and not theirs.side
),

with_gaps as materialized (
    select distinct stretch
    from in_turn
    where not is_overlapping
),

waiting as materialized (
    select queues.*
    from otlp.twin_queues as queues
    semi join with_gaps using (stretch)
),

-- Of two that do not overlap, the earlier has no twin, since all that is left of the other side begins later still.
steps (stretch, our_turn, their_turn, was_pair) as (
    select
        stretch,
        1::bigint as our_turn,
        1::bigint as their_turn,
        false as was_pair
    from with_gaps
    union all
    select
        steps.stretch,
        steps.our_turn + (ours.started_at < theirs.ended_at)::int as our_turn,
        steps.their_turn + (theirs.started_at < ours.ended_at)::int as their_turn,
        ours.started_at < theirs.ended_at and theirs.started_at < ours.ended_at as was_pair
    from steps
    inner join waiting as ours on steps.stretch = ours.stretch and steps.our_turn = ours.turn and ours.side
    inner join
        waiting as theirs
        on steps.stretch = theirs.stretch and steps.their_turn = theirs.turn and not theirs.side
),

turns as (
    select
        stretch,
        turn as our_turn,
        turn as their_turn
    from in_turn
    anti join with_gaps using (stretch)
    union all
    select
        stretch,
        our_turn - 1 as our_turn,
        their_turn - 1 as their_turn
    from steps
    where was_pair
)

select
    ours.is_by_id,
    ours.is_gateway,
    ours.below_agent < theirs.below_agent
    or (ours.below_agent = theirs.below_agent and ours.side_hash < theirs.side_hash) as is_ours_nearer,
    if(is_ours_nearer, ours.node_id, theirs.node_id) as call_id,
    if(is_ours_nearer, ours.side_hash, theirs.side_hash) as call_side_hash,
    if(is_ours_nearer, theirs.node_id, ours.node_id) as node_id,
    if(is_ours_nearer, theirs.side_hash, ours.side_hash) as side_hash
from turns
inner join otlp.twin_queues as ours on turns.stretch = ours.stretch and turns.our_turn = ours.turn and ours.side
inner join otlp.twin_queues as theirs
    on turns.stretch = theirs.stretch and turns.their_turn = theirs.turn and not theirs.side
