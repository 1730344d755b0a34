-- materialized
-- One row per record or span of a group in which nothing was active from the cut-off on. A group is a request, with
-- those that it is linked to.
with recursive ties as materialized (
    select
        key,
        other_key
    from shards.ties
),

keyed as materialized (
    select
        placed.node_id,
        lines.key,
        placed.active_at >= (select cut.cut_off from given.cut_off as cut) as is_recent
    from shards.placed_lines as placed
    inner join shards.lines as lines on placed.node_id = lines.node_id
),

alive (key) as (
    select key from keyed
    where is_recent
    union
    (
        select ties.other_key as key
        from ties
        semi join alive on ties.key = alive.key
        union all
        select ties.key
        from ties
        semi join alive on ties.other_key = alive.key
    )
)

select keyed.node_id
from keyed
anti join alive on keyed.key = alive.key
