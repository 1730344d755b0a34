-- materialized
-- One row per cycle of parent links: its earliest span, which is then taken to have no parent.
with recursive reached (node_id) as (
    select node_id from otlp.adopted_links
    where parent_id is null
    union all
    select links.node_id
    from reached
    inner join otlp.adopted_links as links on reached.node_id = links.parent_id
),

unreached as materialized (
    select
        node_id,
        parent_id
    from otlp.adopted_links
    where (select count(*) from reached) < (select count(*) from otlp.links) and node_id not in (from reached)
),

-- Each span climbs until it meets one with a higher hash. Most stop at once; one in each cycle comes back to itself.
climbs (climber_id, node_id) as (
    select
        node_id as climber_id,
        parent_id as node_id
    from unreached
    union
    select
        climbs.climber_id,
        unreached.parent_id as node_id
    from climbs
    inner join unreached on climbs.node_id = unreached.node_id
    where hash(climbs.node_id) < hash(climbs.climber_id)
),

members as (
    select * from climbs
    qualify bool_or(climber_id = node_id) over (partition by climber_id)
)

select arg_min(spans.node_id, (spans.started_at, spans.span_id)) as node_id
from otlp.kept_spans as spans
inner join members on spans.node_id = members.node_id
group by members.climber_id
